-- Hosts: each one's best link, and when it may next be asked.
--
-- Sorted sets hold negated scores, and members that begin with a link's id: the best comes first, then the oldest.
-- An open host with links is in `free`, until it is found cooling or busy. It then rests, so that no later request
-- has to step over it.

local FREE, RESTING, DUE, CLOSED = prefix .. 'free', prefix .. 'resting', prefix .. 'due', prefix .. 'closed'
local ID_BYTES = 5
local RESTING_SHOWN = 8  -- the best of them are enough to tell whether worse links should wait
local BUSY_REST = 0.25  -- seconds

local hosts = table_of('hosts', function() return {ready_at = 0, crawl_delay = 0, active = 0, pages = 0} end)
local sites = table_of('sites', function() return {active = 0, pages = 0} end)
local addresses = table_of('addresses', function() return {active = 0, ready_at = 0} end)
local changed = {}  -- hosts whose best link must be looked up again

local function queue_of(name) return prefix .. 'queue:' .. name end

local function refresh()
  for name in pairs(changed) do
    local host, best = hosts.edit(name), call('ZRANGE', queue_of(name), 0, 0, 'WITHSCORES')
    if host.member and call('ZREM', FREE, host.member) == 0 then
      call('ZREM', RESTING, host.member)
      call('ZREM', DUE, host.member)
    end
    host.member, host.best = nil, best[1] and -tonumber(best[2])
    if best[1] and not host.closed then
      host.member = best[1]:sub(1, ID_BYTES) .. name
      call('ZADD', FREE, best[2], host.member)
    end
  end
  changed = {}
end

local function head_of(name)
  local host = hosts.get(name)
  local site, address = sites.get(host.site), host.address and addresses.get(host.address) or host
  local head = {
    host = name, score = host.best, crawl_delay = host.crawl_delay, member = host.member,
    ready_at = math.max(host.ready_at, address.ready_at), active = math.max(host.active, address.active),
    host_pages = host.pages + host.active, site_pages = site.pages + site.active,
  }
  -- One worker meets a new host alone, so that its robots.txt is asked for once.
  if host.active > 0 and host.scout and host.scout ~= me then head.active = rules.per_host end
  return head
end

local function is_free(head)
  return head.ready_at <= now and head.active < (head.crawl_delay > 0 and 1 or rules.per_host)
end

local function is_capped(host_pages, site_pages)
  return (rules.host_cap > 0 and host_pages >= rules.host_cap) or (rules.site_cap > 0 and site_pages >= rules.site_cap)
end

local function rest(head)
  call('ZREM', FREE, head.member)
  call('ZADD', RESTING, -head.score, head.member)
  call('ZADD', DUE, head.ready_at > now and head.ready_at or now + BUSY_REST, head.member)
end

-- The best `limit` free hosts, and the best and the soonest of the resting ones.
function operations.heads(limit)
  refresh()
  for _, member in ipairs(call('ZRANGEBYSCORE', DUE, '-inf', now)) do
    call('ZADD', FREE, call('ZSCORE', RESTING, member), member)
    call('ZREM', RESTING, member)
    call('ZREM', DUE, member)
  end
  local free, resting = {}, {}
  repeat
    local members = call('ZRANGE', FREE, #free, limit - 1)
    for _, member in ipairs(members) do
      local head = head_of(member:sub(ID_BYTES + 1))
      if is_free(head) then free[#free + 1] = head else rest(head) end
    end
  until #members == 0 or #free == limit
  for _, members in ipairs({call('ZRANGE', RESTING, 0, RESTING_SHOWN - 1), call('ZRANGE', DUE, 0, 0)}) do
    for _, member in ipairs(members) do resting[#resting + 1] = head_of(member:sub(ID_BYTES + 1)) end
  end
  return {free, resting}
end

local function occupy(name)
  local host = hosts.edit(name)
  if host.ready_at == 0 or host.scout then host.scout = me end
  for _, place in ipairs({host, host.address and addresses.edit(host.address)}) do
    place.active, place.ready_at = place.active + 1, now + rules.delay
  end
  add(sites.edit(host.site), {active = 1})
  return host
end

-- A lease that asked nothing gives back the delay that it began, unless a later lease has begun another.
local function cool(place, lease, asked, wait)
  if asked then
    place.ready_at = math.max(place.ready_at, now + wait)
  elseif place.ready_at == lease.taken_at + rules.delay then
    place.ready_at = lease.taken_at
  end
end

local function release(lease, outcome)
  local host = hosts.edit(lease.host)
  local site, address = sites.edit(host.site), outcome.address or lease.address
  for _, place in ipairs({host, site}) do add(place, {active = -1, pages = outcome.page and 1 or 0}) end
  if lease.address then add(addresses.edit(lease.address), {active = -1}) end
  cool(host, lease, outcome.asked, outcome.wait)
  if address then cool(addresses.edit(address), lease, outcome.asked, math.min(outcome.wait, rules.delay)) end
  host.address, host.crawl_delay = address or host.address, outcome.crawl_delay or host.crawl_delay
  host.closed = is_capped(host.pages, site.pages) and 'host_cap' or outcome.closed or host.closed
  if outcome.asked then host.scout = nil end
  if host.closed then call('ZADD', CLOSED, host.closed == 'host_cap' and '+inf' or host.ready_at, lease.host) end
  changed[lease.host] = true
end

local function reopen(name)
  hosts.edit(name).closed, changed[name] = nil, true
  call('ZREM', CLOSED, name)
end

local function take_back_page(name)
  local host = hosts.edit(name)
  for _, place in ipairs({host, sites.edit(host.site)}) do add(place, {pages = -1}) end
  if host.closed == 'host_cap' then reopen(name) end
end

-- `lasting` is the set of reasons that outlast a resume. Without it, only hosts whose time has come are opened.
function operations.reopen_hosts(lasting)
  for _, name in ipairs(call('ZRANGEBYSCORE', CLOSED, '-inf', lasting and '+inf' or now)) do
    local host = hosts.get(name)
    if host.ready_at <= now or not lasting or not lasting[host.closed] then
      host.ready_at = math.min(host.ready_at, now + math.max(host.crawl_delay, rules.delay))
      reopen(name)
    end
  end
end

function operations.closed_hosts()
  refresh()
  local found = {}
  for _, name in ipairs(call('ZRANGE', CLOSED, 0, -1)) do
    local host = hosts.get(name)
    if host.best then found[#found + 1] = {host.best, name, host.closed} end
  end
  return found
end
