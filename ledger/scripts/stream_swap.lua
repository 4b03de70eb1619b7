-- Puts a copy of the event stream in its place, with the events that came since and each consumer group.
-- A group goes on from the first event that it has not acknowledged.
-- Returns 0 if the copy is not whole, or another has taken the stream's place since it was begun.
if get(K.META, 'streams') ~= A.rebuilt or redis.call('XLEN', A.copy) ~= A.copied then return 0 end
for _, event in ipairs(redis.call('XRANGE', K.EVENTS, '(' .. A.last, '+')) do
  redis.call('XADD', A.copy, event[1], unpack(event[2]))
end
for _, listed in ipairs(redis.call('XINFO', 'GROUPS', K.EVENTS)) do
  local group = {}
  for i = 1, #listed, 2 do group[listed[i]] = listed[i + 1] end
  local position, oldest = group['last-delivered-id'], redis.call('XPENDING', K.EVENTS, group.name)[2]
  if oldest then
    local before = redis.call('XREVRANGE', A.copy, '(' .. oldest, '-', 'COUNT', 1)[1]
    position = before and before[1] or '0'
  end
  redis.call('XGROUP', 'CREATE', A.copy, group.name, position)
end
redis.call('UNLINK', K.EVENTS)
redis.call('RENAME', A.copy, K.EVENTS)
redis.call('PERSIST', K.EVENTS)
redis.call('HINCRBY', K.META, 'streams', 1)
return 1
