#!/usr/bin/env bash
# hades train, eval and predict on images. Usage: segmentation.sh HADES SCENES
set -euo pipefail
# shellcheck source=tests/command/expect.sh
source "$(dirname "$0")/expect.sh"
cp -r "$2/." "$folder"
cd "$folder"
head -n 8 train.txt >few.txt
head -n 3 test.txt >held.txt
: >empty.txt
echo nowhere >missing.txt

verb=train
expect 0 '"validation_accuracy":0.9' segmentation few.txt -o model --validation held.txt --json --threads 2
expect 0 'certified gap' segmentation few.txt -o again --threads 1
cmp model again
expect 0 '"certified":true' segmentation few.txt -o plain --unary-only --quantizer quadtree \
  --features colour,position --loss balanced --no-bias --feature-cache cache --json
expect 0 'trained' segmentation few.txt -o joined --connected 1 --feature-cache cache
expect 2 "the connected class is 'yeti'" segmentation few.txt -o model --connected yeti
expect 1 'empty.txt: the list names no images' segmentation empty.txt -o model
expect 1 "missing.txt:1: there is no PNG, JPEG or BMP image 'nowhere'" segmentation missing.txt -o model
expect 1 'absent/model: cannot write' segmentation missing.txt -o absent/model
expect 2 'lambda must be positive' segmentation few.txt -o model --lambda 0
expect 2 "the feature group 'sift'" segmentation few.txt -o model --features sift
expect 0 '"certified":true' segmentation few.txt -o bounded --inference trws --features colour --json
expect 2 'cut takes 2 classes' segmentation few.txt -o model --inference cut
expect 2 "the inference method is 'best'" segmentation few.txt -o model --inference best
expect 2 'cannot be an output' segmentation few.txt -o classes.txt
expect 2 'cannot be an output' segmentation few.txt -o model --trace labels/scene0.png --feature-cache cache
expect 2 'cannot be an output' segmentation few.txt -o images/scene40.png --validation held.txt --feature-cache cache
cmp labels/scene0.png "$2/labels/scene0.png"
cmp images/scene40.png "$2/images/scene40.png"
cmp model again

sed 's|.*|images/&.png labels/&.png|' few.txt >pairs.txt
expect 0 'certified gap' segmentation pairs.txt -o paired
cmp model paired
mkdir other
cp -r images labels few.txt other
printf '%s\n' 'id,name' '1: grass' '2: water' '3: tree' '4: house' >other/Labels.TXT
expect 1 "a void value as '0 __ignore__'" segmentation other/few.txt -o skyless
echo '0 __ignore__' >>other/Labels.TXT
expect 0 'trained' segmentation other/few.txt -o skyless --features colour
rm other/Labels.TXT
verb='eval'
expect 0 '"classes":[{"index":1,"name":"grass"' skyless other/few.txt --json
verb=train

expect 0 '"validation_accuracy":0.9' segmentation held.txt -o tuned --start-from model --max-passes 0 \
  --validation few.txt --json
expect 2 'has other features' segmentation few.txt -o tuned --start-from plain
short=(segmentation few.txt --feature-cache cache --gap 0 --shards 2)
expect 0 pass_limit "${short[@]}" -o unbroken --max-passes 5
expect 0 pass_limit "${short[@]}" -o resumed --max-passes 2 --checkpoint state
expect 1 "inference 'trws', not 'icm'" "${short[@]}" -o resumed --checkpoint state --inference icm
expect 0 pass_limit "${short[@]}" -o resumed --max-passes 5 --checkpoint state
cmp unbroken resumed

verb='eval'
expect 0 '{"accuracy":0.9' model held.txt --json --report page.html
grep -q 'Pairwise tables' page.html
expect 0 'class average' plain held.txt
expect 2 'cannot be an output' model held.txt --report labels/scene40.png
head -c 5000 model >damaged
expect 1 'damaged: damaged' damaged held.txt

verb=predict
expect 0 'labelled 3 images' model held.txt -o out --overlays
expect 0 'labelled 1 image' model images/scene40.png -o single
cmp out/scene40.png single/scene40.png
test -s out/overlays/scene40.jpg
expect 2 'belongs to the data' model held.txt -o labels
