-- Prepended to every script. K holds the names of ledger/keys.py, and A the script's arguments.
-- Payloads are opaque strings here, and an absent value is "".
local A = cjson.decode(ARGV[1])
local PACKET = 100

-- Redis refuses a script's first write when it is full, unless that write can free memory.
-- Workers start with such a write, so that they can still drain.
local function even_when_full()
  redis.call('HDEL', K.META, 'none')
end

local function next_sequence()
  return string.format('%d', redis.call('INCR', K.SEQUENCE))
end

local function get(key, field)
  return redis.call('HGET', key, field) or ''
end

-- One command with any number of arguments; the chunk is even, so pairs stay together.
local function call_all(command, key, values)
  for first = 1, #values, 2000 do
    redis.call(command, key, unpack(values, first, math.min(first + 1999, #values)))
  end
end

local function get_all(key, fields)
  local values = {}
  for first = 1, #fields, 2000 do
    for i, value in ipairs(redis.call('HMGET', key, unpack(fields, first, math.min(first + 1999, #fields)))) do
      values[first + i - 1] = value or ''
    end
  end
  return values
end

local function stamp_all(key, fields, sequence)
  local values = {}
  for i, field in ipairs(fields) do
    values[2 * i - 1], values[2 * i] = field, sequence
  end
  call_all('HSET', key, values)
end

local function enqueue(ids)
  for first = 1, #ids, PACKET do
    redis.call('XADD', K.INTAKE, '*', 'ids', table.concat(ids, '\t', first, math.min(first + PACKET - 1, #ids)))
  end
end

-- An entry that is already pending is already queued. Its new stamp refuses any answer that is under way.
local function make_pending(ids, sequence)
  local distinct, seen, fresh = {}, {}, {}
  for _, id in ipairs(ids) do
    if not seen[id] then distinct[#distinct + 1], seen[id] = id, true end
  end
  for i, stamp in ipairs(get_all(K.PENDING, distinct)) do
    if stamp == '' then fresh[#fresh + 1] = distinct[i] end
  end
  stamp_all(K.PENDING, distinct, sequence)
  if redis.call('EXISTS', K.DEAD) == 1 then call_all('HDEL', K.DEAD, fresh) end
  if redis.call('EXISTS', K.HELD) == 1 then call_all('HDEL', K.HELD, fresh) end
  enqueue(fresh)
end

local function add_opinion(id, opinion)
  local held = get(K.OPINIONS, id)
  local start = held == '' and '[' or string.sub(held, 1, -2) .. ','
  redis.call('HSET', K.OPINIONS, id, start .. opinion .. ']')
end

local function acknowledge(packets)
  for _, packet in ipairs(packets) do
    redis.call('XACK', K.INTAKE, K.GROUP, packet)
    redis.call('XDEL', K.INTAKE, packet)
  end
end

local function publish(event)
  return redis.call('XADD', K.EVENTS, '*', 'json', event)
end

-- Adds the ids that share an employee's day, and those of the days beside it where any window may reach across.
-- Those days come whole, since a reversal with no window may cancel the row that reaches.
local function add_neighbours(ids, days)
  for _, day in ipairs(days) do
    local today = day.today
    for position, index in ipairs(day.indexes) do
      local members, reaches = redis.call('ZRANGEBYLEX', index, day.first, day.last), day.reaches[position]
      for i = 1, #members do
        reaches = reaches or string.sub(members[i], -2) == '\t+'
      end
      for i = 1, #members do
        if reaches or string.sub(members[i], 1, 10) == today then
          ids[#ids + 1] = string.match(members[i], '^[^\t]*\t([^\t]*)')
        end
      end
    end
  end
end

