//! Each operation against the same one on dense arrays.

use fastrand::Rng;

use super::*;
use crate::matrix::CsrView;
use crate::runtime::workers::Workers;

const TERMS: usize = 300;

/// DF and TF by class and term.
type Dense = Vec<Vec<(u64, u64)>>;

/// Random documents, as each one's class and its count of every term.
struct Documents(Vec<(usize, Vec<i32>)>);

impl Documents {
    fn new(random: &mut Rng, n_classes: usize) -> Self {
        let row = |number| {
            let count = |term| i32::from(random.usize(..=term) < 5) * random.i32(1..300);
            (number % n_classes, (0..TERMS).map(count).collect())
        };
        Self((0..150).map(row).collect())
    }

    fn dense(&self, n_classes: usize) -> Dense {
        let mut dense = vec![vec![(0, 0); TERMS]; n_classes];
        for (class, counts) in &self.0 {
            for (cell, &count) in dense[*class].iter_mut().zip(counts) {
                *cell = (cell.0 + u64::from(count > 0), cell.1 + count as u64);
            }
        }
        dense
    }

    fn with_matrix<R>(&self, work: impl FnOnce(CsrView<i32, i32>) -> R) -> R {
        let (mut data, mut indices, mut indptr) = (vec![], vec![], vec![0]);
        for (_, counts) in &self.0 {
            indices.extend((0..TERMS as i32).filter(|&term| counts[term as usize] > 0));
            data.extend(counts.iter().filter(|&&count| count > 0));
            indptr.push(data.len() as i32);
        }
        work(CsrView { data: &data, indices: &indices, indptr: &indptr, columns: TERMS })
    }

    fn table(&self, n_classes: usize) -> SparseTable {
        let classes: Vec<isize> = self.0.iter().map(|row| row.0 as isize).collect();
        let workers = Workers::unwatched(2);
        self.with_matrix(|x| class_counts::<_, _, i64>(x, &classes, n_classes, &workers).unwrap())
    }
}

fn view(SparseTable { term_patterns, patterns }: &SparseTable) -> PatternsView<'_> {
    let (df, tf) = (patterns.df.as_slice(), patterns.tf.as_slice());
    PatternsView { term_patterns, offsets: &patterns.offsets, classes: &patterns.classes, df, tf }
}

fn dense(table: &SparseTable, n_classes: usize) -> Dense {
    let (table, mut dense) = (view(table), vec![vec![(0, 0); TERMS]; n_classes]);
    for (term, &pattern) in table.term_patterns.iter().enumerate() {
        for at in table.cells(pattern as usize) {
            dense[usize::from(table.classes[at])][term] = (table.df.get(at), table.tf.get(at));
        }
    }
    dense
}

#[test]
fn a_matrix_and_dense_arrays_give_the_same_table() {
    for n_classes in [1, 3, 70] {
        let documents = Documents::new(&mut Rng::with_seed(1), n_classes);
        let expected = documents.dense(n_classes);
        assert_eq!(dense(&documents.table(n_classes), n_classes), expected);
        let (df, tf): (Vec<u64>, Vec<u64>) = expected.iter().flatten().copied().unzip();
        let (df, tf) = (NarrowSlice::U64(&df), NarrowSlice::U64(&tf));
        let table = from_dense(df, tf, (n_classes, TERMS), &Workers::unwatched(1)).unwrap();
        assert_eq!(dense(&table, n_classes), expected);
    }
}

#[test]
fn a_sum_subtracts_some_rows_and_regroups_the_classes() {
    let mut documents = Documents::new(&mut Rng::with_seed(2), 70);
    let all = documents.table(70);
    let removed = Documents(documents.0.split_off(90)).table(70);
    let classes: Vec<isize> = (0..70).map(|class| class % 4 - 1).collect();
    let addends = [(&removed, true), (&all, false)].map(|(table, negative)| Addend {
        patterns: view(table),
        places: None,
        classes: &classes,
        negative,
    });
    let total = sum(&addends, (3, TERMS), &Workers::unwatched(1)).unwrap();
    documents.0.retain(|row| row.0 % 4 != 0);
    documents.0.iter_mut().for_each(|row| row.0 = row.0 % 4 - 1);
    assert_eq!(dense(&total, 3), documents.dense(3));
}

#[test]
fn the_best_terms_are_the_first_of_a_full_sort() {
    let mut random = Rng::with_seed(3);
    let term_patterns: Vec<u32> = (0..2000).map(|_| random.u32(..60)).collect();
    let keys: Vec<f64> = (0..60).map(|_| random.u8(..6).into()).collect();
    let df: Vec<i64> = (0..60).map(|_| random.i64(1..4)).collect();
    let groups: Vec<u16> = (0..60).map(|_| random.u16(..3)).collect();
    let candidates =
        Candidates { term_patterns: &term_patterns, keys: &keys, df: &df, groups: &groups };
    let pattern = |term: u32| term_patterns[term as usize] as usize;
    let mut sorted: Vec<u32> = (0..2000).collect();
    sorted.sort_by_key(|&term| (keys[pattern(term)] as u8, -df[pattern(term)]));
    for k in [1, 7, 5000] {
        let best = best_terms(&candidates, 3, k, &Workers::unwatched(2)).unwrap();
        for (group, best) in (0..).zip(best) {
            let own = sorted.iter().copied().filter(|&term| groups[pattern(term)] == group);
            assert_eq!(best, own.take(k).collect::<Vec<_>>());
        }
    }
}

#[test]
fn nested_naive_bayes_follows_the_formula_for_each_size() {
    for n_classes in [2, 50] {
        let mut random = Rng::with_seed(4);
        let documents = Documents::new(&mut random, n_classes);
        let (table, counts) = (documents.table(n_classes), documents.dense(n_classes));
        let (mut ranking, sizes): (Vec<isize>, _) = ((0..TERMS as isize).collect(), [40, 200]);
        random.shuffle(&mut ranking);
        let n_docs = vec![150 / n_classes as i64; n_classes];
        let model = NestedBayes::new(view(&table), &ranking, &sizes, &n_docs);
        let found = documents.with_matrix(|x| model.predict(x, &Workers::unwatched(2)).unwrap());
        for ((_, row), found) in documents.0.iter().zip(found.chunks(2)) {
            for (size, &class) in sizes.into_iter().zip(found) {
                let terms = || ranking[..size].iter().map(|&term| term as usize);
                let score = |class: usize| {
                    let smoothed = |term: usize| (counts[class][term].1 + 1) as f64;
                    let total: f64 = terms().map(smoothed).sum();
                    terms().map(|x| f64::from(row[x]) * (smoothed(x) / total).ln()).sum::<f64>()
                };
                let best = (0..n_classes).map(score).fold(f64::MIN, f64::max);
                assert!(score(class.into()) > best - 1e-6);
            }
        }
    }
}
