-- Notes who waits for each question, and queues it unless it has failed or is queued already.
even_when_full()
for _, question in ipairs(A.questions) do
  local ask, entry_ids, failure = unpack(question)
  call_all('SADD', K.WAITING .. ask, entry_ids)
  if failure == '' then
    redis.call('ZADD', K.ASKS, 'NX', A.now, ask)
  else
    redis.call('HSET', K.UNANSWERED, ask, failure)
  end
end
return 1
