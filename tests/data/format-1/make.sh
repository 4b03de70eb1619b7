#!/bin/sh
# How the files beside this one were made: make.sh FOLDER, with CHARGEWATCH_REDIS_URL naming an empty Redis.
# They stand for what users have stored, so they are never made again. A new format gets a new folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/tables" "$1/kept" && cd "$1"
export CHARGEWATCH_PSEUDONYM_KEY=format-1 CHARGEWATCH_DATA_DIR=data

cat > tables/charge_numbers.csv <<END
charge_number,start,end,ceiling_hours
CN-1000-01,2026-01-05,2026-12-11,40
CN-2000-01,2026-01-05,2026-03-10,900
END
cat > tables/roster.csv <<END
employee,charge_number,effective_from,effective_to
EMP-0001,CN-1000-01,2026-01-05,
EMP-0002,CN-2000-01,2026-01-05,
END
cat > tables/amendments.csv <<END
amendment,charge_number,effective,new_end,new_ceiling
A-1,CN-2000-01,2026-03-09,2026-04-01,
END
cat > tables/notes.csv <<END
date,charge_number,employee,text
2026-03-30,CN-1000-01,EMP-0002,EMP-0002 is added to the authorised roster for CN-1000-01 effective 2026-03-30.
END
sed 's/TC-1003/TC-1001/; s/2026-P04/2026-P01/; s/2026-12-0/2026-03-0/; s/2026-12-10/2026-03-10/' "$here/../sample-record.txt" > first.txt
sed 's/TC-1003/TC-1002/; s/2026-P04/2026-P02/; s/2026-12-0/2026-04-0/; s/2026-12-10/2026-04-10/' "$here/../sample-record.txt" > second.txt

chargewatch worker > worker.log 2>&1 &
trap 'kill $! 2> /dev/null || true' EXIT
chargewatch submit "$here/entries.csv" first.txt second.txt --reference tables --wait
chargewatch submit "$here/corrections.csv" --wait
chargewatch close 2026-P01 --out out
chargewatch close 2026-P02 --out out
chargewatch export --out kept && rm kept/rejected.jsonl
chargewatch pack 2026-P02 --out kept
kill $! && wait $! || true
chargewatch archive 2026-P01 --out kept
chargewatch backup --out kept
