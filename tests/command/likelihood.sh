#!/usr/bin/env bash
# hades train --solver lbfgs, and probabilities from predict. Usage: likelihood.sh HADES SCENES
set -euo pipefail
# shellcheck source=tests/command/expect.sh
source "$(dirname "$0")/expect.sh"
cp -r "$2/." "$folder"
cd "$folder"
head -n 8 train.txt >few.txt
head -n 2 test.txt >held.txt
# All words look alike, and are tagged A A four times, B B three times and B C three times.
for tags in AA AA AA AA BB BB BB BC BC BC; do
  printf '%s\tfirst\n%s\tsecond\n\n' "${tags:0:1}" "${tags:1}"
done >words.crfsuite
printf '1 1:1\n1 1:1\n1 1:1\n2 1:1\n' >items.svm
lbfgs=(--solver lbfgs --json)
images=(segmentation few.txt --features "colour,position" --feature-cache cache --superpixels 60)

verb=train
# The primals are the entropies of the data.
expect 0 '"primal":1.0889' chain words.crfsuite -o chain "${lbfgs[@]}" --lambda 1e-7 --trace trace.csv
[[ $(tail -n 1 trace.csv | cut -d, -f3) == 1.0889* ]]
expect 0 '"primal":0.5623' multiclass items.svm -o classes "${lbfgs[@]}" --lambda 1e-7
expect 0 '"primal":0.6931' multiclass items.svm -o flat "${lbfgs[@]}" --l1 1
expect 0 '"certified":true' "${images[@]}" -o tree --tree "${lbfgs[@]}"
expect 0 '"certified":true' "${images[@]}" -o margin --tree --json
expect 0 '"approximate":true' "${images[@]}" -o loopy "${lbfgs[@]}" --max-passes 5
expect 0 '"approximate":false' "${images[@]}" -o pseudo "${lbfgs[@]}" --objective pseudolikelihood
expect 0 '"dual":null' "${images[@]}" -o pieces --tree "${lbfgs[@]}" --objective piecewise
expect 2 'has no likelihood' multilabel items.svm -o bad "${lbfgs[@]}"
expect 2 'is for graph models' chain words.crfsuite -o bad "${lbfgs[@]}" --objective piecewise
expect 2 'takes no L1 term' chain words.crfsuite -o bad --l1 1
expect 2 'uses no loss' chain words.crfsuite -o bad "${lbfgs[@]}" --class-weight A=2
expect 2 'cannot keep a class connected' "${images[@]}" -o bad --tree --connected 1
[[ ! -e bad ]]

verb=predict
expect 0 '' chain words.crfsuite -o best --probabilities best.jsonl
[[ $(head -n 2 best | xargs) == "A A" && $(wc -l <best.jsonl) == 10 ]]
grep -Eq '^\{"probability":0\.(399|400).*"marginals":\[\[0\.(399|400)' best.jsonl
expect 0 '' chain words.crfsuite -o marginal --max-marginal
[[ $(head -n 2 marginal | xargs) == "B A" ]]
expect 0 '' classes items.svm -o classified --probabilities best.jsonl
grep -Eq '^\{"probability":0\.(749|750)' best.jsonl
expect 2 'cannot be an output' chain words.crfsuite -o best --probabilities words.crfsuite
expect 0 'labelled 2 images' tree held.txt -o out --probabilities regions.jsonl --max-marginal
[[ $(grep -c '"exact":true.*"runs":\[\[0,0,' regions.jsonl) == 2 ]]

verb='eval'
expect 0 'pixel accuracy' tree held.txt --report report.html
grep -q 'regions of height 0' report.html
