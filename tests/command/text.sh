#!/usr/bin/env bash
# hades train, predict and eval on text files. Usage: text.sh HADES
set -euo pipefail
# shellcheck source=tests/command/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$folder"

# predicts MODEL DATA TEXT
predicts() {
  rm -f answer
  verb=predict expect 0 '' "$1" "$2" -o answer
  diff <(printf '%b' "$3") answer
}

printf 'The D B-NP\ncat N I-NP\nsat V B-VP\n\nGo V B-\xe9\n' >chunks.txt
printf '1 qid:1 1:1\n2 qid:1 2:1\n2 qid:2 2:1\n' >letters.dat
printf '+1 1:1\n-1 2:1\n3 3:1\n' >classes
printf '1,3 1:1\n 2:1\n3 3:1\n' >sets
printf '1 1:1\n2 1:nan\n' >bad
printf '1 -1 3\n1 0 1 1\n-1 1 0 1\n3 9 9 0\n' >costs
echo 'U:%x[0,1]' >template

verb=train
expect 0 '"certified":true,"termination":"gap_reached"' chain chunks.txt -o chunker --json
expect 0 '"dimension":6,' chain chunks.txt --label-column 0 --template template --no-bias -o other --json
expect 0 'validation accuracy 100.00%' chain letters.dat --validation letters.dat -o reader
expect 0 '"dimension":8,' chain letters.dat --no-bias --loss normalized -o other --json
expect 0 gap_reached multiclass classes --class-weight +1=2 -o classifier
expect 0 gap_reached multiclass classes --costs costs -o other
expect 0 '"dimension":9,' multilabel sets --label-pairs tree --lambda 0.01 -o tagger --json

predicts chunker chunks.txt 'B-NP\nI-NP\nB-VP\n\nB-\xe9\n'
predicts chunker <(printf -- '-DOCSTART-\n\n# id = 7\n1 Go V\n2 cat N\n3 sat V\n\n') 'O\n\n\nB-\xe9\nI-NP\nB-VP\n\n'
predicts reader letters.dat '1\n2\n2\n'
predicts classifier classes '1\n-1\n3\n'
predicts tagger sets '1,3\n\n3\n'

verb='eval'
expect 0 '"chunk_f1":1.0' chunker chunks.txt --json
expect 0 'chunk F1 100.00' chunker chunks.txt --format conll
expect 0 '{"accuracy":1.0,"class_average_accuracy":1.0' classifier classes --json
expect 0 'exact match 100.00%' tagger sets
expect 2 'the model reads conll' chunker chunks.txt --format svmhmm
expect 1 'not a hades model' classes classes

cp classifier kept
verb=train
expect 1 "bad:2: the value of feature '1' is 'nan'" multiclass bad -o classifier
expect 1 'cannot write' multiclass classes -o absent/model
expect 2 'expected LABEL=NUMBER' multiclass classes --class-weight 3 -o classifier
expect 2 'cannot be an output' multiclass classes --costs costs -o costs
expect 2 'does not tell the format' chain classes -o classifier
verb=predict
expect 1 bad:2 tagger bad -o answer
expect 2 'cannot be an output' tagger sets -o classifier
expect 2 'cannot be an output' classifier classes -o classifier
cmp kept classifier

# Scaling is on unless lambda is given, and numbers are decimal.
verb=train
expect 0 '"scale":"auto"' multiclass classes -o other --json
expect 0 '"scale":"none"' multiclass classes -o other --lambda 1 --json
expect 0 '"scale":"auto"' multiclass classes -o other --lambda 1 --scale auto --json
verb='eval' expect 0 '"scale":"auto"' other classes --json
expect 2 'the label column is 10,' chain chunks.txt --label-column 010 -o other
expect 2 'Could not convert' chain chunks.txt --label-column 0x1 -o other

# One class, and the same model on any number of threads.
verb=train
echo '5 1:1' >single
expect 0 gap_reached multiclass single -o other
predicts other classes '5\n5\n5\n'
expect 0 '' chain chunks.txt --threads 1 -o one
expect 0 '' chain chunks.txt --threads 3 -o three
cmp one three
