//! Whether a phrase is in more of a class's texts than chance would put it in.
//!
//! Each stratum gives a 2×2 [`Table`]. Given its margins, the class's count is hypergeometric, and
//! the test is of the sum of these counts: Fisher's exact test for one stratum, and Birch's for
//! several. The tail comes from Barndorff-Nielsen's saddlepoint formula, which stays within a few
//! percent of the exact sum where a normal curve is off by orders of magnitude.

/// Significance alone ranks "not" and "they" first, and the ratio alone ranks rarities first. So
/// phrases are ranked by the evidence that they are this many times as common.
const NOTABLE_RATIOS: [f64; 2] = [1.5, 2.5];

/// Texts that may be compared. Index 0 is the class, and index 1 the rest.
#[derive(Clone, Copy, Default)]
pub struct Table {
    pub texts: [f64; 2],
    /// The texts that hold the phrase.
    pub holding: [f64; 2],
    /// The log of the odds ratio that chance would give.
    pub null: f64,
}

/// The moments of the class's count in a table.
struct Moments {
    mean: f64,
    variance: f64,
    /// The log of the distribution's normalizing sum, but for a constant of the table.
    log_sum: f64,
}

impl Table {
    #[must_use]
    pub fn flipped(&self) -> Self {
        let flip = |[a, b]: [f64; 2]| [b, a];
        Self { texts: flip(self.texts), holding: flip(self.holding), null: -self.null }
    }

    /// The moments under Fisher's noncentral distribution, whose log odds ratio is `null + tilt`.
    fn moments(&self, tilt: f64) -> Moments {
        let ([inside, outside], held) = (self.texts, self.holding[0] + self.holding[1]);
        let log_odds = (self.null + tilt).clamp(-100.0, 100.0);
        let odds = log_odds.exp();
        // The probability of `x + 1` over that of `x`, which falls as `x` rises.
        let step =
            |x: f64| odds * (inside - x) * (held - x) / (x + 1.0) / (outside - held + x + 1.0);
        let (lowest, highest) = ((held - outside).max(0.0), held.min(inside));
        let (mut mode, mut above) = (lowest, highest);
        while mode < above {
            let middle = mode.midpoint(above).floor();
            if step(middle) > 1.0 { mode = middle + 1.0 } else { above = middle }
        }
        let mut sums = [1.0, 0.0, 0.0];
        for direction in [1.0, -1.0] {
            let (mut x, mut weight) = (mode, 1.0);
            while weight > 1e-10 && (lowest..=highest).contains(&(x + direction)) {
                weight *= if direction > 0.0 { step(x) } else { 1.0 / step(x - 1.0) };
                x += direction;
                sums[0] += weight;
                sums[1] += weight * (x - mode);
                sums[2] += weight * (x - mode).powi(2);
            }
        }
        let (shift, cells) =
            (sums[1] / sums[0], [inside - mode, held - mode, outside - held + mode]);
        let ways = ln_factorial(mode) + cells.into_iter().map(ln_factorial).sum::<f64>();
        Moments {
            mean: mode + shift,
            variance: sums[2] / sums[0] - shift * shift,
            log_sum: sums[0].ln() + log_odds * mode - ways,
        }
    }
}

fn ln_factorial(n: f64) -> f64 {
    if n < 2.0 {
        return 0.0;
    }
    let series = (1.0 - (1.0 - 2.0 / (7.0 * n * n)) / (30.0 * n * n)) / (12.0 * n);
    (n + 0.5) * n.ln() - n + std::f64::consts::TAU.ln() / 2.0 + series
}

fn moments(tables: &[Table], tilt: f64) -> Moments {
    let mut sum = Moments { mean: 0.0, variance: 0.0, log_sum: 0.0 };
    for own in tables.iter().map(|table| table.moments(tilt)) {
        sum.mean += own.mean;
        sum.variance += own.variance;
        sum.log_sum += own.log_sum;
    }
    sum
}

/// The normal deviate whose upper tail is the p-value, and the counts behind it.
pub fn test(tables: &[Table]) -> (f64, ClassCount) {
    let (observed, total) = tables.iter().fold((0.0, 0.0), |(observed, total), table| {
        (observed + table.holding[0], total + table.holding[0] + table.holding[1])
    });
    let null = moments(tables, 0.0);
    let count = ClassCount { observed, expected: null.mean, total };
    // The half is the continuity correction.
    let target = observed - 0.5;
    let normal = (target - null.mean) / null.variance.max(1e-12).sqrt();
    if normal < 0.5 {
        return (normal, count);
    }
    // Newton's method finds the tilt at which the mean is the target.
    let (mut tilt, mut tilted, mut bounds) = (0.0, moments(tables, 0.0), (0.0, f64::INFINITY));
    for _ in 0..100 {
        let step = (target - tilted.mean) / tilted.variance;
        if step.abs() < 1e-5 {
            break;
        }
        *(if step > 0.0 { &mut bounds.0 } else { &mut bounds.1 }) = tilt;
        let next = tilt + step.min(2.0);
        tilt = if bounds.0 < next && next < bounds.1 { next } else { bounds.0.midpoint(bounds.1) };
        tilted = moments(tables, tilt);
    }
    let w = (2.0 * (tilt * target - tilted.log_sum + null.log_sum)).max(1e-12).sqrt();
    let u = 2.0 * (tilt / 2.0).sinh() * tilted.variance.sqrt();
    (w + (u / w).ln() / w, count)
}

/// Of `total` texts that hold a phrase, `observed` are in the class, where chance gives `expected`.
#[derive(Clone, Copy)]
pub struct ClassCount {
    pub observed: f64,
    pub expected: f64,
    pub total: f64,
}

impl ClassCount {
    /// Twice the log likelihood ratio that the phrase is over `ratio` times as common, or 0.
    pub fn deviance(&self, ratio: f64) -> f64 {
        let Self { observed, expected, total } = *self;
        let expected = total * ratio * expected / (total + (ratio - 1.0) * expected);
        let part = |seen: f64, due: f64| if seen > 0.0 { seen * (seen / due).ln() } else { 0.0 };
        let sum = || part(observed, expected) + part(total - observed, total - expected);
        if observed > expected { 2.0 * sum().max(0.0) } else { 0.0 }
    }

    /// What phrases are ranked by. Among weak ones, plain significance decides.
    pub fn evidence(&self) -> f64 {
        NOTABLE_RATIOS.map(|x| self.deviance(x)).iter().sum::<f64>() + 1e-3 * self.deviance(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(texts: [f64; 2], holding: [f64; 2]) -> Table {
        Table { texts, holding, null: 0.0 }
    }

    #[test]
    fn one_table_has_the_hypergeometric_mean_and_variance() {
        let Moments { mean, variance, .. } = table([30.0, 70.0], [25.0, 15.0]).moments(0.0);
        assert!((mean - 12.0).abs() < 1e-6);
        assert!((variance - 40.0 * 0.3 * 0.7 * 60.0 / 99.0).abs() < 1e-6);
    }

    #[test]
    fn matched_pairs_give_the_sign_test() {
        // 20 of 20 has the p-value 2^-20, which is the tail beyond 4.763.
        let (z, _) = test(&[table([1.0, 1.0], [1.0, 0.0]); 20]);
        assert!((z - 4.763).abs() < 0.03, "{z}");
    }

    #[test]
    fn a_difference_that_the_null_allows_is_not_significant() {
        let plain = table([1000.0, 1000.0], [200.0, 111.0]);
        assert!(test(&[plain]).0 > 5.0);
        assert!(test(&[Table { null: 2_f64.ln(), ..plain }]).0.abs() < 0.5);
    }
}
