-- Makes the next chunk of the oldest walks pending, and keeps their place. Returns how many walks are left.
-- A walk is {index, from, to, charge number or ""}.
even_when_full()
local ids, room = {}, A.limit
while room > 0 do
  local head = redis.call('LINDEX', K.WALKS, 0)
  if not head then break end
  local walk = cjson.decode(head)
  local members = redis.call('ZRANGEBYLEX', walk[1], walk[2], walk[3], 'LIMIT', 0, room)
  for _, member in ipairs(members) do
    local id, number = string.match(member, '^[^\t]*\t([^\t]*)\t?([^\t]*)')
    if walk[4] == '' or walk[4] == number then ids[#ids + 1] = id end
  end
  if #members == room then
    walk[2] = '(' .. members[#members]
    redis.call('LSET', K.WALKS, 0, cjson.encode(walk))
  else
    redis.call('LPOP', K.WALKS)
  end
  room = room - math.max(#members, 2)
end
if #ids > 0 then make_pending(ids, next_sequence()) end
return redis.call('LLEN', K.WALKS)
