-- Commits a batch: each answer, its event and the acknowledgement, in one step.
-- An entry that changed since it was read is queued again, and so is the whole batch if the basis changed.
-- Returns {position, event id} for each stored answer, and {period, event id} for each newly changed period.
even_when_full()
local same_basis = get(K.META, 'basis') == A.basis
local stamps = get_all(K.PENDING, A.ids)
local sequence = next_sequence()
local done, again, stored, answers, stale, periods, members = {}, {}, {}, {}, {}, {}, {}
local counts = {}

local function add_member(key, member)
  members[key] = members[key] or {}
  table.insert(members[key], member)
end

local function store(position, id, change)
  if change.replaces then
    redis.call('HSET', K.HISTORY, id, get(K.HISTORY, id) .. get(K.ANSWERS, id) .. '\n')
  end
  answers[#answers + 1] = id
  answers[#answers + 1] = sequence .. ' ' .. change.answer
  stored[#stored + 1] = {position, publish(change.event)}
  for name, count in pairs(change.counts) do counts[name] = (counts[name] or 0) + count end
  for _, period in ipairs(change.periods) do periods[period] = true end
  add_member(A.periods[change.periods[1]].entries, id)
  if change.employee then add_member(A.periods[change.periods[1]].employees, change.employee) end
end

for i, id in ipairs(A.ids) do
  if same_basis and stamps[i] == A.stamps[i] then
    local change = A.changes[i]
    done[#done + 1] = id
    if change.answer then store(i, id, change) end
    if change.held then redis.call('HSET', K.HELD, id, change.held) end
    if change.removed then add_member(K.REMOVED, id) end
    if change.waits then redis.call('HSET', K.DERIVED, change.waits, '"waiting"') end
    for _, subject in ipairs(change.stale or {}) do stale[#stale + 1] = subject end
  elseif stamps[i] ~= '' then
    again[#again + 1] = id
  end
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
return {stored, changed}
