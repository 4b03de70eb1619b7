-- Changes what entries are judged by: tables, policy, reader or a period's first close.
-- Returns the events' ids, or 0 if the basis changed since it was read.
if get(K.META, 'basis') ~= A.basis then return 0 end
local sequence = next_sequence()
redis.call('HSET', K.META, 'basis', sequence)
for _, write in ipairs(A.writes) do call_all(write[1], write[2], write[3]) end
stamp_all(K.STALE, A.stale, sequence)
call_all('RPUSH', K.WALKS, A.walks)
local ids = {}
for i, event in ipairs(A.events) do ids[i] = publish(event) end
return ids
