-- A request is a list of operations, which run as one. The reply holds the last one's result, and how things stand.

if request.crawl and request.crawl ~= crawl.id then return redis.error_reply('LOST the crawl') end

renew()
local result
for _, step in ipairs(request.steps) do result = operations[step[1]](unpack(step, 2)) end
refresh()
for _, records in ipairs(tables) do records.write() end

local exact = {crawl.pages, crawl.kept, crawl.free, crawl.waiting, crawl.leased, crawl.pruned}
return pack({result or false, now, tally(), exact})
