#![no_main]

use sentisel_fast::read::testing::check_values;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (value, operand) = text.split_once('\n').unwrap_or((text, "2008"));
    check_values(value, operand);
});
