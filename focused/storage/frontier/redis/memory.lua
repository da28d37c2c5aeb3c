-- What the workers remember together: simhashes and notes.

local ORIGINALS, NOTES = prefix .. 'originals', prefix .. 'notes'

local function is_near(high, low, near_bits)
  for _ = 1, near_bits do  -- clear the lowest bit that differs
    if low ~= 0 then low = bit.band(low, low - 1) else high = bit.band(high, high - 1) end
  end
  return high == 0 and low == 0
end

-- Each block's key holds the 8-byte simhashes that share it. `page` is the link's key and then its URL.
function operations.original_of(simhash, blocks, page, near_bits)
  local high, low = struct.unpack('>i4i4', simhash)
  for _, block in ipairs(blocks) do
    local others = call('GET', prefix .. 'block:' .. block) or ''
    for at = 1, #others, 8 do
      local other_high, other_low = struct.unpack('>i4i4', others, at)
      if is_near(bit.bxor(high, other_high), bit.bxor(low, other_low), near_bits) then
        local other = call('HGET', ORIGINALS, others:sub(at, at + 7))
        if other:sub(1, 8) ~= page:sub(1, 8) then return other:sub(9) end
      end
    end
  end
  if call('HSETNX', ORIGINALS, simhash, page) == 1 then
    for _, block in ipairs(blocks) do call('APPEND', prefix .. 'block:' .. block, simhash) end
  end
  return false
end

function operations.count_kept(change) add(crawl, {kept = change}) end

function operations.load(name) return call('HGET', NOTES, name) end

function operations.save(name, value) call('HSET', NOTES, name, value) end
