use super::predict::winner;
use super::rows::decode_rows;
use super::weights::WeightMatrix;
use super::{Problem, Subwords, TrainingRows, Wanted};
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

const N_TERMS: usize = 12;

/// From dense counts, with no pivot.
fn rows_of(counts: &[Vec<u32>], classes: &[u32], memory_limit: usize) -> TrainingRows {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in counts {
        for (column, &count) in (0..).zip(row).filter(|&(_, &count)| count > 0) {
            columns.push(column);
            values.push(count);
        }
        offsets.push(columns.len() as i64);
    }
    let (memory, workers) = (Memory::new(memory_limit), Workers::unwatched(2));
    let csr = (&offsets[..], &columns[..], &values[..]);
    TrainingRows::from_csr(csr, classes, counts[0].len(), 0.0, &memory, &workers).unwrap()
}

/// Each class has a term that it uses more than the others do.
fn random_rows(n_rows: usize, n_classes: u32, memory_limit: usize) -> TrainingRows {
    let mut random = fastrand::Rng::with_seed(1);
    let classes: Vec<_> = (0..n_rows).map(|_| random.u32(..n_classes)).collect();
    let row = |&class: &u32| {
        let mut counts: Vec<_> = (0..N_TERMS).map(|_| random.u32(..3)).collect();
        counts[class as usize % N_TERMS] += 1;
        counts
    };
    rows_of(&classes.iter().map(row).collect::<Vec<_>>(), &classes, memory_limit)
}

fn identity(width: usize) -> Vec<f32> {
    (0..width * width).map(|at| f32::from(at % (width + 1) == 0)).collect()
}

fn problem<'a>(rows: &'a TrainingRows, coupling: &'a [f32]) -> Problem<'a> {
    Problem {
        rows,
        variances: &[1.0; N_TERMS],
        intercept_variance: 0.0,
        coupling,
        width: coupling.len().isqrt(),
        tags: &[],
        baseline: &[],
        class_weights: &[],
        tolerance: 1e-10,
        wanted: Wanted::Weights,
    }
}

fn solve(problem: Problem) -> Vec<f32> {
    let solution = Problem::solve_each(&[problem], &Workers::unwatched(1)).unwrap().remove(0);
    assert!(solution.converged);
    solution.values
}

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3),
        "{found:?} {expected:?}"
    );
}

#[test]
fn one_row_gets_the_weight_of_the_solvers_example() {
    let rows = rows_of(&[vec![1]], &[1], 1 << 30);
    assert_close(&solve(problem(&rows, &[1.0])), &[0.401, 0.0]);
    // With a head start of 1, the weight solves w = 1 - logistic(1 + w).
    assert_close(&solve(Problem { baseline: &[1.0], ..problem(&rows, &[1.0]) }), &[0.2268, 0.0]);
}

#[test]
fn the_gradient_vanishes_at_the_solution() {
    for width in [3, 6, 16, 37] {
        let (rows, workers) = (random_rows(300, width as u32, 1 << 30), Workers::unwatched(1));
        let weights = &solve(problem(&rows, &identity(width)))[..N_TERMS * width];
        let mut errors = rows.multiply(weights, width, &workers).unwrap();
        for (row, class) in errors.chunks_mut(width).zip(rows.headers(&workers).unwrap().1) {
            let total: f32 = row.iter().map(|x| x.exp()).sum();
            row.iter_mut().for_each(|x| *x = -x.exp() / total);
            row[class as usize] += 1.0;
        }
        assert_close(&rows.correlate(&errors, width, &workers).unwrap(), weights);
    }
}

#[test]
fn tags_are_separate_regressions() {
    let rows = random_rows(300, 4, 1 << 30);
    let tags = [false, false, true, false, false, true, true, true];
    let variances = [0.5, 3.0].repeat(N_TERMS);
    let coupling = identity(2);
    let together =
        solve(Problem { tags: &tags, variances: &variances, ..problem(&rows, &coupling) });
    for tag in 0..2 {
        let column: Vec<_> = tags.iter().skip(tag).step_by(2).copied().collect();
        let weights: Vec<_> = together.iter().skip(tag).step_by(2).copied().collect();
        let variances = &[variances[tag]; N_TERMS];
        assert_close(
            &weights,
            &solve(Problem { tags: &column, variances, ..problem(&rows, &[1.0]) }),
        );
    }
}

#[test]
fn rows_on_disk_give_the_same_weights() {
    let weights = [1 << 30, 1 << 20].map(|memory_limit| {
        let rows = random_rows(20_000, 2, memory_limit);
        solve(Problem { tolerance: 1e-3, ..problem(&rows, &[1.0]) })
    });
    assert_eq!(weights[0], weights[1]);
}

#[test]
fn the_first_copies_of_a_text_have_its_shares_of_the_classes() {
    let classes: Vec<_> = (0..900).map(|row| u32::from(row < 300)).collect();
    let rows = rows_of(&vec![vec![1, 2]; 900], &classes, 1 << 30);
    let mut buffer = Vec::new();
    let page = rows.pages[0].values.read(&mut buffer).unwrap();
    assert_eq!(decode_rows(&page).take(30).map(|row| row.class).sum::<u32>(), 10);
    assert!(decode_rows(&page).all(|row| row.class == classes[row.id() as usize]));
}

#[test]
fn padding_is_dropped_from_the_weights() {
    let values: Vec<_> = (0..60_u8).map(f32::from).collect();
    assert_eq!(WeightMatrix::<16>::new(&values, 20).into_rows(3), values);
    assert_eq!(WeightMatrix::<4>::new(&values, 3).into_rows(20), values);
}

#[test]
fn subwords_are_the_runs_of_a_padded_word() {
    let mut subwords = Subwords::default();
    assert!(subwords.learn("é".as_bytes()).is_empty());
    subwords.learn("tóp".as_bytes());
    let spelt: Vec<_> = subwords.strings().iter().map(|x| str::from_utf8(x).unwrap()).collect();
    assert_eq!(spelt, [" t", "tó", "óp", "p ", " tó", "tóp", "óp ", " tóp", "tóp "]);
}

#[test]
fn offsets_move_the_winner_and_a_tie_goes_to_the_first() {
    assert_eq!(winner(&[0.0], &[0.0, 0.0]), 0);
    assert_eq!(winner(&[-1.0], &[0.0, 2.0]), 1);
    assert_eq!(winner(&[1.0, 3.0, 2.0], &[0.0, 0.0, 1.0]), 1);
}
