//! Evaluates the whole-number expression of an `#if`, once its macros are expanded.

use crate::handlers::shader::source::split_word;

const MAX_DEPTH: u32 = 64;

/// An operator's spelling, how tightly it binds, and what it does. Longer spellings come first.
type Operator = (&'static str, u8, fn(i64, i64) -> i64);

const OPERATORS: [Operator; 18] = [
    ("||", 1, |a, b| (a != 0 || b != 0).into()),
    ("&&", 2, |a, b| (a != 0 && b != 0).into()),
    ("==", 6, |a, b| (a == b).into()),
    ("!=", 6, |a, b| (a != b).into()),
    ("<=", 7, |a, b| (a <= b).into()),
    (">=", 7, |a, b| (a >= b).into()),
    ("<<", 8, |a, b| a.wrapping_shl(b as u32)),
    (">>", 8, |a, b| a.wrapping_shr(b as u32)),
    ("|", 3, |a, b| a | b),
    ("^", 4, |a, b| a ^ b),
    ("&", 5, |a, b| a & b),
    ("<", 7, |a, b| (a < b).into()),
    (">", 7, |a, b| (a > b).into()),
    ("+", 9, i64::wrapping_add),
    ("-", 9, i64::wrapping_sub),
    ("*", 10, i64::wrapping_mul),
    // Both sides of `&&` are evaluated, so `N != 0 && 8 / N` must not fail.
    ("/", 10, |a, b| a.checked_div(b).unwrap_or(0)),
    ("%", 10, |a, b| a.checked_rem(b).unwrap_or(0)),
];

/// `None` if it is malformed. As in C, a name that is left over counts as zero.
pub(super) fn evaluate(mut text: &str) -> Option<bool> {
    let value = expression(&mut text, 0, 0)?;
    text.trim().is_empty().then_some(value != 0)
}

fn expression(text: &mut &str, binding: u8, depth: u32) -> Option<i64> {
    let mut value = operand(text, depth + 1)?;
    loop {
        *text = text.trim_start();
        match OPERATORS.iter().find(|(spelling, ..)| text.starts_with(spelling)) {
            Some(&(spelling, tighter, apply)) if tighter > binding => {
                *text = &text[spelling.len()..];
                value = apply(value, expression(text, tighter, depth)?);
            }
            _ => return Some(value),
        }
    }
}

fn operand(text: &mut &str, depth: u32) -> Option<i64> {
    let (word, rest) = split_word(text.trim_start());
    if depth > MAX_DEPTH {
        return None;
    }
    if !word.is_empty() {
        *text = rest;
        return number(word);
    }
    let sign;
    (sign, *text) = rest.split_at_checked(1)?;
    match sign {
        "!" => operand(text, depth + 1).map(|value| (value == 0).into()),
        "~" => operand(text, depth + 1).map(|value| !value),
        "-" => operand(text, depth + 1).map(i64::wrapping_neg),
        "+" => operand(text, depth + 1),
        "(" => {
            let value = expression(text, 0, depth)?;
            *text = text.strip_prefix(')')?;
            Some(value)
        }
        _ => None,
    }
}

fn number(word: &str) -> Option<i64> {
    let digits = word.trim_end_matches(['u', 'U', 'i']);
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(digits.get(2..)?, 16).ok(),
        [b'0', ..] => i64::from_str_radix(digits, 8).ok(),
        [b'1'..=b'9', ..] => digits.parse().ok(),
        _ => Some((word == "true").into()),
    }
}
