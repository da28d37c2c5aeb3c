-- Links, by the key that a URL shares with its twins. A link is an array, since there are many: see `codec.py`.
-- One that is done or moved keeps only its first three fields, which makes the seen set.

local STATE, ID, RELEVANCE = 1, 2, 3
local HOST, URL, SCORE, DEPTH, PARENT, ANCHOR, EVIDENCE, ATTEMPTS = 4, 5, 6, 7, 8, 9, 10, 12
local LINKS, WAITING, LATER = prefix .. 'links', prefix .. 'waiting', prefix .. 'later'
local MOST_SKIPPED = 10000  -- links of closed hosts that `best` steps over

local function read_link(key)
  local packed = call('HGET', LINKS, key)
  return packed and unpack_record(packed)
end

local function new_id()
  crawl.last_id = crawl.last_id + 1
  return crawl.last_id
end

local function member_of(key, link) return struct.pack('>I5', link[ID]) .. key end

local function key_in(member) return member:sub(ID_BYTES + 1) end

-- Takes a link out of the sorted sets that its state put it in.
local function unlist(key, link)
  if link[STATE] == 'waiting' then
    call('ZREM', queue_of(link[HOST]), member_of(key, link))
    call('ZREM', WAITING, member_of(key, link))
    crawl.waiting, changed[link[HOST]] = crawl.waiting - 1, true
  elseif link[STATE] == 'later' then
    call('ZREM', LATER, key)
  end
end

local function write_link(key, link, state)
  link[STATE] = state
  call('HSET', LINKS, key, pack((state == 'done' or state == 'moved') and {state, link[ID], link[RELEVANCE]} or link))
end

-- Also for a link that waits already, whose score has changed.
local function enqueue(key, link)
  if link[STATE] == 'later' then unlist(key, link) end
  write_link(key, link, 'waiting')
  call('ZADD', queue_of(link[HOST]), -link[SCORE], member_of(key, link))
  crawl.waiting = crawl.waiting + call('ZADD', WAITING, -link[SCORE], member_of(key, link))
  changed[link[HOST]] = true
end

-- A row is a link as a worker sends it: {key, site, link}.
local function put(row, old)
  local key, site, link = unpack(row)
  if old and old[STATE] then unlist(key, old) end
  link[ID], link[RELEVANCE] = old and old[ID] or new_id(), old and old[RELEVANCE] or false
  hosts.edit(link[HOST]).site = site
  enqueue(key, link)
end

local function offer(row, raise_only)
  local key, new = row[1], row[3]
  local link = read_link(key)
  if not link then return put(row) end
  if link[STATE] ~= 'waiting' and not (link[STATE] == 'later' and link[URL] ~= new[URL]) then return end
  if new[DEPTH] < link[DEPTH] or (new[DEPTH] == link[DEPTH] and new[SCORE] > link[SCORE]) then
    link[DEPTH], link[PARENT], link[ANCHOR] = new[DEPTH], new[PARENT], new[ANCHOR]
  end
  if raise_only then
    link[SCORE] = math.max(link[SCORE], new[SCORE])
  else
    link[SCORE], link[EVIDENCE] = new[SCORE], new[EVIDENCE]
  end
  if link[STATE] == 'later' then link[URL] = new[URL] end
  enqueue(key, link)
end

local function move(key, link, row)
  local target_key = row[1]
  write_link(key, link, 'moved')
  local target = read_link(target_key)
  if not target then
    put(row, {[ID] = link[ID]})  -- it takes over the place among equal scores
    link[ID] = new_id()
    write_link(key, link, 'moved')
  elseif target[STATE] == 'moved' then
    put(row, target)  -- a twin, or a way back once a cookie is set
  else
    offer(row, true)
  end
end

function operations.links(keys) return call('HMGET', LINKS, unpack(keys)) end

function operations.offer(rows, raise_only)
  for _, row in ipairs(rows) do offer(row, raise_only) end
end

function operations.requeue(rows)
  for _, row in ipairs(rows) do
    local old = read_link(row[1])
    if not old or old[STATE] ~= 'leased' then put(row, old) end
  end
end

function operations.rescore(scores)
  for _, pair in ipairs(scores) do
    local link = read_link(pair[1])
    if link and link[STATE] == 'waiting' and link[SCORE] ~= pair[2] then
      link[SCORE] = pair[2]
      enqueue(pair[1], link)
    end
  end
end

function operations.best(limit, name)
  local found, seen = {}, 0
  local all_open = name or call('EXISTS', CLOSED) == 0
  while #found < limit and seen < limit + MOST_SKIPPED do
    local members = call('ZRANGE', name and queue_of(name) or WAITING, seen, seen + limit - #found - 1)
    if #members == 0 then break end
    for _, member in ipairs(members) do
      local packed = call('HGET', LINKS, key_in(member))
      if all_open or not hosts.get(unpack_record(packed)[HOST]).closed then found[#found + 1] = packed end
    end
    seen = seen + #members
  end
  return found
end

-- These two work in steps, so that no request holds Redis for long. They return how many links they changed.

function operations.revive_links(everything, step)
  local keys = call('ZRANGEBYSCORE', LATER, '-inf', everything and '+inf' or now, 'LIMIT', 0, step)
  for _, key in ipairs(keys) do enqueue(key, read_link(key)) end
  return #keys
end

function operations.prune(keep, step)
  local count = math.min(crawl.waiting - keep, step)
  if count <= 0 then return 0 end
  for _, member in ipairs(call('ZRANGE', WAITING, -count, -1)) do
    unlist(key_in(member), read_link(key_in(member)))
    call('HDEL', LINKS, key_in(member))
  end
  crawl.pruned = crawl.pruned + count
  return count
end
