//! Code points to UTF-8, for strings that Python and NumPy hold in their own wide forms.

/// Appends `code_points` to `out`. A lone surrogate becomes U+FFFD.
pub fn encode(code_points: &[u32], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 4 * code_points.len(), 0);
    let mut end = start;
    // Mostly-English text has a few curly quotes in long ASCII runs, which narrow as vectors.
    let (runs, rest) = code_points.as_chunks::<16>();
    for run in runs {
        if run.iter().fold(0, |all, &code| all | code) < 0x80 {
            out[end..end + 16].copy_from_slice(&run.map(|code| code as u8));
            end += 16;
        } else {
            end += encode_each(run, &mut out[end..]);
        }
    }
    end += encode_each(rest, &mut out[end..]);
    out.truncate(end);
}

fn encode_each(code_points: &[u32], out: &mut [u8]) -> usize {
    code_points.iter().fold(0, |end, &code| {
        let char = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        end + char.encode_utf8(&mut out[end..]).len()
    })
}
