-- Commits a batch: each answer, its event and the acknowledgement, in one step.
-- An entry that changed since it was read is queued again, and so is the whole batch if the basis changed.
-- ids, stamps, answers, events, employees and effect_of run in step; the last gives a position in effects.
-- Returns each entry's event id ("" for none), and {period, event id} for each newly changed period.
even_when_full()
local same_basis = get(K.META, 'basis') == A.basis
local stamps = get_all(K.PENDING, A.ids)
local sequence = next_sequence()
local done, again, event_ids, answers, stale, members, times_had = {}, {}, {}, {}, {}, {}, {}

local function add_member(key, member)
  local set = members[key] or {}
  members[key], set[#set + 1] = set, member
end

local function store(i, id, effect)
  if effect.period_before then
    redis.call('HSET', K.HISTORY, id, get(K.HISTORY, id) .. get(K.ANSWERS, id) .. '\n')
  end
  answers[#answers + 1] = id
  answers[#answers + 1] = sequence .. ' ' .. A.answers[i]
  event_ids[i] = publish(A.events[i])
  times_had[effect] = (times_had[effect] or 0) + 1
  local period = A.periods[effect.period]
  add_member(period.entries, id)
  if A.employees[i] ~= '' then add_member(period.employees, A.employees[i]) end
  if effect.waits then redis.call('HSET', K.DERIVED, effect.waits, '"waiting"') end
end

for i, id in ipairs(A.ids) do
  event_ids[i] = ''
  if same_basis and stamps[i] == A.stamps[i] then
    local effect = A.effects[A.effect_of[i]]
    done[#done + 1] = id
    if effect.period then store(i, id, effect) end
    if effect.held then redis.call('HSET', K.HELD, id, effect.held) end
    if effect.removed then add_member(K.REMOVED, id) end
  elseif stamps[i] ~= '' then
    again[#again + 1] = id
  end
end

local counts, periods = {}, {}
for effect, times in pairs(times_had) do
  for _, count in ipairs(effect.counts) do counts[count[1]] = (counts[count[1]] or 0) + times * count[2] end
  for _, subject in ipairs(effect.stale or {}) do stale[#stale + 1] = subject end
  periods[effect.period], periods[effect.period_before or effect.period] = true, true
end

call_all('HSET', K.ANSWERS, answers)
call_all('HDEL', K.PENDING, done)
for name, count in pairs(counts) do redis.call('HINCRBY', K.COUNTERS, name, string.format('%d', count)) end
for key, values in pairs(members) do call_all('SADD', key, values) end
stamp_all(K.STALE, stale, sequence)
enqueue(again)
acknowledge(A.packets)

local changed = {}
for period in pairs(periods) do
  local reported = tonumber(get(K.REPORTED, period))
  if reported and (tonumber(get(K.CHANGED, period)) or 0) <= reported then
    changed[#changed + 1] = {period, publish(A.periods[period].changed)}
  end
  redis.call('HSET', K.CHANGED, period, sequence)
  redis.call('SADD', K.PERIODS, period)
end
return {event_ids, changed}
