//! The vector path, at every level, against the rules applied to the whole text in one go.

use std::sync::Arc;

use super::{Analyzer, BREAK, Grammar, Item, Settings, Tokenizer, grammar};
use crate::batch::Batch;

const ALPHABET: &str = "aadpoI  13.,!?'’_-/\\(())[:;=<>^*#\"\n\r\t\0éİΣ\u{301}\u{307}\u{AD}\u{20E3}\u{200D}质😀！צצ״·ـ٫Ａ１，ｶﾞأة\u{64E}";

fn whole(analyzer: &Analyzer, text: &str) -> Vec<String> {
    let keeps_case = |char: char| analyzer.settings.turkish && char == 'I';
    let lower: String =
        text.chars().map(|c| if keeps_case(c) { c } else { c.to_ascii_lowercase() }).collect();
    let mut lower = lower.into_bytes();
    grammar::blank_pairs(&mut lower);
    let mut tokens = Vec::new();
    analyzer.analyze(str::from_utf8(&lower).unwrap(), &mut String::new(), &mut |item| match item {
        Item::Word(token) | Item::Symbol(token) => tokens.push(token.to_owned()),
        _ => tokens.push(String::new()),
    });
    tokens
}

#[test]
fn no_rule_looks_across_a_cut() {
    let alphabet: Vec<char> = ALPHABET.chars().collect();
    let mut random = fastrand::Rng::with_seed(0);
    for (round, (_, level)) in
        crate::runtime::simd::levels().into_iter().cycle().take(8).enumerate()
    {
        let settings = Settings {
            lowercase: true,
            nfc: true,
            widths: true,
            arabic: round % 2 == 0,
            brackets: true,
            punctuation: true,
            emoji: true,
            sentences: true,
            turkish: round % 3 == 1,
            elision: round % 3 == 2,
            ..Settings::default()
        };
        let analyzer = Arc::new(Analyzer::new(Grammar::Review, settings).unwrap());
        let mut text =
            || (0..random.usize(..150)).map(|_| *random.choice(&alphabet).unwrap()).collect();
        let texts: Vec<String> = (0..1500).map(|_| text()).collect();
        let mut batch = Batch::default();
        (0..).zip(&texts).for_each(|(row, text)| batch.push(text.as_bytes(), row));
        let mut tokenizer = Tokenizer::new(&analyzer, false);
        tokenizer.level = level;
        let mut visited = 0;
        let visit = tokenizer.tokenize(&batch, |row, ids, words| {
            let tokens: Vec<_> = ids.iter().map(|&id| words.str(id as usize)).collect();
            assert!(ids.iter().zip(&tokens).all(|(&id, token)| token.is_empty() == (id == BREAK)));
            assert_eq!(tokens, whole(&analyzer, &texts[row as usize]), "{:?}", texts[row as usize]);
            visited += 1;
            Ok(())
        });
        visit.unwrap();
        assert_eq!(visited, texts.len());
    }
}
