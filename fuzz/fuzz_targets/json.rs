#![no_main]

use sentisel_fast::read::Format;
use sentisel_fast::read::testing::check_any_cut;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_any_cut(&Format::JsonLines, bytes);
    check_any_cut(&Format::Json { array: true }, bytes);
    check_any_cut(&Format::WrappedJson("a".into()), bytes);
});
