#!/bin/sh
# What a survey's detractors say, as a page and two workbooks in the current folder.
#
#     sh examples/survey.sh examples/meal_kits.csv
#
# The export needs the columns id, score (0 to 10) and comment. The first run finds the themes and
# saves them as themes.csv, which you can edit. Later runs count the same themes in a new export.
set -e

if [ -e themes.csv ]; then codebook=--codebook; else codebook=--save-codebook; fi
sentisel themes "$1" --class detractor=0..6 --class promoter=9..10 $codebook themes.csv \
    -o report.html -o report.xlsx

# A row for each answer, and a column for each theme.
sentisel tag themes.csv "$1" --keep id --keep score --keep comment -o answers.xlsx
