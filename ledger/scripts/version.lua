-- Notes the version of a worker that starts. Returns the event's id, or "" if it is the first or the same.
even_when_full()
local before = get(K.META, 'version')
redis.call('HSET', K.META, 'version', A.version)
if before == '' or before == A.version then return '' end
return publish(A.event)
