//! Long columns of working memory.

/// `length` zeros. Linux is asked for huge pages if they fill some, as faults on small ones take
/// a fifth of a censored Weibull fit of ten million rows.
#[allow(unsafe_code)]
pub fn zeros(length: usize) -> Vec<f64> {
    #[allow(unused_mut, reason = "only Linux is given advice")]
    let mut values = vec![0.0; length];
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = values.as_ptr().align_offset(HUGE_PAGE).min(length);
        let aligned = &mut values[skipped..];
        let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
        if bytes >= 4 * HUGE_PAGE {
            // SAFETY: the range lies within `values`, and this advice leaves its contents as they are.
            unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    values
}
