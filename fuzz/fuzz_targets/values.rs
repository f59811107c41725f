#![no_main]

use sentisel_fast::read::{Condition, Date, Label, Period};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (value, operand) = text.split_once('\n').unwrap_or((text, "2008"));
    // A label, and the name of a day, read back as themselves.
    if let Some(Label::Whole(whole)) = Label::parse(value, false) {
        assert_eq!(Label::parse(&whole.to_string(), false), Some(Label::Whole(whole)));
    }
    if let Ok(date) = Date::parse(value, None)
        && let Some(day) = date.name(Period::Day)
    {
        assert!(Date::parse(&day, None).unwrap().compare(&date).is_eq());
    }
    let test = |operator| {
        Condition::new(operator, &[operand.into()], false, None).ok()?.test(value, None).ok()?
    };
    for (one, opposite) in [("=", "!="), ("<", ">="), (">", "<=")] {
        assert_eq!(test(one), test(opposite).map(|met| !met));
    }
});
