-- Appends events, under their own ids, to a copy of the stream. The copy expires if its restore is killed.
for _, event in ipairs(A.events) do redis.call('XADD', A.copy, event[1], 'json', event[2]) end
redis.call('EXPIRE', A.copy, A.seconds)
return 1
