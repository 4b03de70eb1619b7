-- Marks ceilings or flat lines to be worked out again. Returns their stamp.
even_when_full()
local sequence = next_sequence()
stamp_all(K.STALE, A.subjects, sequence)
return sequence
