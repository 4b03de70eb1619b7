-- Makes the next chunk of the oldest walks pending, and keeps their place.
-- A walk is {index, from, to, charge number or ""}. One over NUMBERS becomes a walk for each charge number.
even_when_full()
local ids = {}

local function spread(walk)
  local walks = {}
  for i, number in ipairs(redis.call('SMEMBERS', K.NUMBERS)) do
    walks[i] = cjson.encode({A.by_number .. number, walk[2], walk[3], ''})
  end
  redis.call('LPOP', K.WALKS)
  call_all('RPUSH', K.WALKS, walks)
  return #walks
end

local function follow(walk, room)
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
  return #members
end

local room = A.limit
while room > 0 do
  local head = redis.call('LINDEX', K.WALKS, 0)
  if not head then break end
  local walk = cjson.decode(head)
  room = room - math.max(walk[1] == K.NUMBERS and spread(walk) or follow(walk, room), 2)
end
if #ids > 0 then make_pending(ids, next_sequence()) end
return 1
