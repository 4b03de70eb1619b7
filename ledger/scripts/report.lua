-- Stores a revision of a period's report. Returns the events' ids, or 0 if another close stored it first.
even_when_full()
if redis.call('LLEN', A.key) ~= A.revision - 1 then return 0 end
redis.call('RPUSH', A.key, A.close)
redis.call('HSET', K.REPORTED, A.period, A.sequence)
redis.call('SADD', K.REPORTED_REFERENCES, A.reference)
local ids = {publish(A.closed)}
if (tonumber(get(K.CHANGED, A.period)) or 0) > tonumber(A.sequence) then ids[2] = publish(A.changed) end
return ids
