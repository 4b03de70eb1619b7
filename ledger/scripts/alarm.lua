-- Raises an alarm, or clears it, with its event and its place in the webhook's outbox.
-- Returns the event's id, or "" if the alarm already stood so.
even_when_full()
if (redis.call('HEXISTS', K.ALARMS, A.key) == 1) == A.raise then return '' end
local id = publish(A.event)
if A.raise then redis.call('HSET', K.ALARMS, A.key, id .. ' ' .. A.event) else redis.call('HDEL', K.ALARMS, A.key) end
if A.outbox > 0 then
  redis.call('RPUSH', K.OUTBOX, id .. ' ' .. A.event)
  redis.call('LTRIM', K.OUTBOX, -A.outbox, -1)
end
return id
