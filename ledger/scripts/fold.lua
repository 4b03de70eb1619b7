-- Adds a batch of events to the monitor's hourly counts and acknowledges it, unless that was done already.
even_when_full()
if redis.call('XACK', K.EVENTS, K.MONITOR_GROUP, unpack(A.ids)) == 0 then return 0 end
for field, count in pairs(A.counts) do redis.call('HINCRBY', K.HOURLY, field, count) end
for name, id in pairs(A.latest) do redis.call('HSET', K.LATEST, name, id) end
return 1
