#![no_main]

use sentisel_fast::read::Quoting;
use sentisel_fast::read::testing::{check_any_cut, dialects, table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for quoting in [Quoting::On, Quoting::Off, Quoting::Either] {
        for columns in [1, 2] {
            check_any_cut(&table(b',', quoting, columns), bytes);
        }
    }
    dialects().for_each(|format| check_any_cut(&format, bytes));
});
