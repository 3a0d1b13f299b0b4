//! Units of measure, as they stand in a row under a header.

const NAMES: &str = "% ‰ °c °f ° k g kg mg µg μg ug ng lb t m km cm mm µm μm nm in ft ha l dl ml µl μl \
    mol mmol µmol μmol nmol iu u ppm ppb pa hpa kpa bar mmhg bpm j kj kcal w kw kwh v mv a ma hz n \
    s ms sec min h hr hour hours d day days wk week weeks month months y yr year years count usd eur";

/// Whether a cell is a dash, or words in brackets, which are no datum in any column.
pub(in crate::data) fn is_placeholder(text: &str) -> bool {
    let bracketed = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    match bracketed('[', ']').or_else(|| bracketed('(', ')')) {
        Some(inner) => super::Numeral::parse(inner).is_none(),
        None => text.chars().all(|letter| matches!(letter, '-' | '–' | '—')),
    }
}

/// Whether a cell is a unit such as `kg`, `mmol/L`, `m/s^2` or `1/day`.
pub(in crate::data) fn is_unit(text: &str) -> bool {
    let is_power = |letter: char| letter.is_numeric() || matches!(letter, '^' | '-' | '⁻');
    let is_named = |factor: &str| {
        let name = factor.trim_end_matches(is_power).to_lowercase();
        NAMES.split(' ').any(|known| known == name)
    };
    let factors = text.strip_prefix("1/").unwrap_or(text);
    !super::is_missing_value(text) && factors.split(['/', '*', '·', ' ']).all(is_named)
}
