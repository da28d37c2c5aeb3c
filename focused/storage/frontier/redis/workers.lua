-- Who is alive, and whose turn it is to join. A worker lives until a time that each of its requests moves on.

local WORKERS = prefix .. 'workers'

local function dismiss(worker)
  each_lease(worker, function(token, lease) take_back(worker, token, lease) end)
  holdings.forget(worker)
  call('ZREM', WORKERS, worker)
  if crawl.turn == worker then crawl.turn = nil end
end

local function renew()
  local until_then = now + request.lease_seconds
  call('ZADD', WORKERS, until_then, me)
  -- If a worker has lived through a silence of all, it was Redis that was away: the others get time to come back.
  if request.crawl and now - crawl.heard_at > request.lease_seconds / 2 then
    for _, worker in ipairs(call('ZRANGE', WORKERS, 0, -1)) do call('ZADD', WORKERS, until_then, worker) end
  end
  crawl.heard_at = now
end

function operations.renew() end  -- as every request does

function operations.dismiss_dead()
  for _, worker in ipairs(call('ZRANGEBYSCORE', WORKERS, '-inf', now)) do dismiss(worker) end
end

function operations.leave() dismiss(me) end

-- A worker that comes back to its folder need not wait for its earlier leases to expire.
-- Returns the id of the crawl.
function operations.enter(new_id)
  each_lease(me, function(token, lease) take_back(me, token, lease) end)
  crawl.id = crawl.id or new_id
  return crawl.id
end

-- False while another has the turn. Otherwise, how many others are at work.
function operations.take_turn()
  operations.dismiss_dead()
  if (crawl.turn or me) ~= me then return false end
  crawl.turn, holdings.edit(me).joined = me, true
  local others = 0
  for _, worker in ipairs(call('ZRANGE', WORKERS, 0, -1)) do
    if worker ~= me and holdings.get(worker).joined then others = others + 1 end
  end
  return others
end

function operations.end_turn()
  if crawl.turn == me then crawl.turn = nil end
end
