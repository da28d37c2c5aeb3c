-- Leases. Settling one frees its host at once, but a link that is done stays in its worker's hands until the worker
-- has committed its folder. Whatever a dead worker held goes back to the queue, and its pages back to the budget.

local holdings = table_of('holdings', function() return {leased = 0, unsafe = 0, unsafe_pages = 0, unsafe_kept = 0} end)

local function leases_of(worker) return prefix .. 'leases:' .. worker end

local function hold(worker, changes)
  add(crawl, changes)
  add(holdings.edit(worker), changes)
end

-- Checks again what the worker saw when it chose this host, since another may have been quicker.
function operations.claim(name, token)
  refresh()
  local head, leased = head_of(name), crawl.leased
  if crawl.pages + leased >= rules.max_pages or (rules.max_kept > 0 and crawl.kept + leased >= rules.max_kept)
      or not head.member or not is_free(head) or is_capped(head.host_pages, head.site_pages)
      or call('HEXISTS', leases_of(me), token) == 1 then
    return false
  end
  local key = key_in(call('ZRANGE', queue_of(name), 0, 0)[1])
  local link, host = read_link(key), occupy(name)
  unlist(key, link)
  write_link(key, link, 'leased')
  hold(me, {leased = 1})
  local lease = {key = key, link = link, host = name, address = host.address, taken_at = now, delay = rules.delay}
  call('HSET', leases_of(me), token, pack(lease))
  return {link, now, host.crawl_delay, host.address or false}
end

-- A lease that has expired, or was settled by a request whose reply got lost, is passed over.
function operations.settle(token, outcome)
  local packed = call('HGET', leases_of(me), token)
  local lease = packed and unpack_record(packed)
  if not lease or lease.counted then return end
  local key, link = lease.key, lease.link
  local counted = {pages = outcome.page and 1 or 0, kept = outcome.kept and 1 or 0, free = outcome.free and 1 or 0}
  add(crawl, counted)
  hold(me, {leased = -1})
  release(lease, outcome)
  if outcome.fate == 'DONE' then
    lease.counted = counted
    call('HSET', leases_of(me), token, pack(lease))
    hold(me, {unsafe = 1, unsafe_pages = counted.pages, unsafe_kept = counted.kept})
  else
    call('HDEL', leases_of(me), token)
  end
  if outcome.fate == 'MOVED' then return move(key, link, outcome.target) end
  link[ATTEMPTS], link[RELEVANCE] = outcome.attempts, outcome.relevance or link[RELEVANCE]
  if outcome.fate == 'AGAIN' then return enqueue(key, link) end
  write_link(key, link, outcome.fate:lower())
  if outcome.fate == 'LATER' then call('ZADD', LATER, now + outcome.later, key) end
end

local function each_lease(worker, act)
  local fields = call('HGETALL', leases_of(worker))
  for i = 1, #fields, 2 do act(fields[i], unpack_record(fields[i + 1])) end
end

local function let_go(worker, token, lease)
  local counted = lease.counted
  hold(worker, counted and {unsafe = -1, unsafe_pages = -counted.pages, unsafe_kept = -counted.kept} or {leased = -1})
  call('HDEL', leases_of(worker), token)
end

local function take_back(worker, token, lease)
  local counted = lease.counted
  let_go(worker, token, lease)
  if counted then
    add(crawl, {pages = -counted.pages, kept = -counted.kept, free = -counted.free})
    if counted.pages > 0 then take_back_page(lease.host) end
  else  -- its request may have gone out just now
    release(lease, {asked = true, wait = math.max(lease.delay, hosts.get(lease.host).crawl_delay)})
  end
  local link = read_link(lease.key)
  if not counted or (link and link[STATE] == 'done') then enqueue(lease.key, lease.link) end
end

-- `in_flight` is the set of tokens that the worker still works on. It never heard of any other open lease.
function operations.commit(in_flight)
  each_lease(me, function(token, lease)
    if lease.counted then
      let_go(me, token, lease)
    elseif not in_flight[token] then
      take_back(me, token, lease)
    end
  end)
end

-- To a worker, what another has not committed is still leased: so it stays until that is safe, or is its to fetch.
local function tally()
  local own = holdings.get(me)
  return {
    crawl.pages - (crawl.unsafe_pages - own.unsafe_pages), crawl.kept - (crawl.unsafe_kept - own.unsafe_kept),
    crawl.free, crawl.waiting, crawl.leased + (crawl.unsafe - own.unsafe), crawl.pruned,
  }
end
