#![no_main]

use sentisel_fast::read::Format;
use sentisel_fast::read::testing::check_any_cut;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_any_cut(&Format::FastText, bytes);
    check_any_cut(&Format::Lines { keep_blank: true }, bytes);
});
