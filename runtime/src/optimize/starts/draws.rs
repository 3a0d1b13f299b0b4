//! Fixed numbers that stand in for random ones.

/// Draw number `draw` of a candidate: a Kronecker sequence, which fills the unit cube evenly from
/// its middle.
#[inline]
pub(super) fn draw(candidate: usize, draw: usize) -> f64 {
    const SQUARE_FREE: [u8; 16] = [2, 3, 7, 11, 13, 19, 21, 22, 23, 29, 31, 33, 43, 46, 53, 57];
    let step = match SQUARE_FREE.get(draw) {
        Some(&number) => f64::from(number).sqrt(),
        None => (draw as f64 + 0.5).powf(1.7),
    };
    // The cast is one instruction, where `fract` is a call.
    let place = 0.5 + candidate as f64 * step;
    place - (place as i64) as f64
}
