-- Moves one pending entry to the dead letters. Returns the event's id, or "" if it was no longer pending.
even_when_full()
local event = ''
if redis.call('HDEL', K.PENDING, A.id) == 1 then
  redis.call('HSET', K.DEAD, A.id, A.reason)
  event = publish(A.event)
end
acknowledge(A.packets)
return event
