-- What every part needs: the request, the clock, and tables of MessagePack records.

local call, pack, unpack_record = redis.call, cmsgpack.pack, cmsgpack.unpack
local prefix, request = KEYS[1], unpack_record(ARGV[1])
local me, rules = request.worker, request.rules
local operations = {}

local now = request.now
if not now then
  local time = call('TIME')
  now = time[1] + time[2] / 1e6
end

local tables = {}

-- A hash of records. Each is read at most once in a request, and written back at its end if it was edited.
local function table_of(name, blank)
  local key, cache, edited = prefix .. name, {}, {}
  local records = {key = key}
  function records.get(field)
    if not cache[field] then
      local packed = call('HGET', key, field)
      cache[field] = packed and unpack_record(packed) or blank()
    end
    return cache[field]
  end
  function records.edit(field)
    edited[field] = true
    return records.get(field)
  end
  function records.forget(field)
    cache[field], edited[field] = nil, nil
    call('HDEL', key, field)
  end
  function records.write()
    for field in pairs(edited) do call('HSET', key, field, pack(cache[field])) end
  end
  tables[#tables + 1] = records
  return records
end

local function add(record, changes)
  for name, change in pairs(changes) do record[name] = record[name] + change end
end

local crawls = table_of('crawl', function()
  return {
    pages = 0, kept = 0, free = 0, waiting = 0, leased = 0, pruned = 0, last_id = 0,
    -- Settled, and counted above, but not yet safe in a worker's folder.
    unsafe = 0, unsafe_pages = 0, unsafe_kept = 0,
  }
end)
local crawl = crawls.edit('state')
