//! Runs the manual's Rust blocks as doctests, and checks the output that it shows.
//!
//! A block whose output follows it in a `text` block ends with the hidden line
//! `# wilks_tests::prints("label"); Ok::<(), wilks::Error>(())`, with a label of its own.
//! `MANUAL=overwrite cargo test -p wilks-tests --doc` writes the real output into the pages.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        /// The pages whose Rust blocks run, from the root of the workspace.
        pub const PAGES: &[&str] = &[$($path),*];

        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            mod $name {}
        )*
    };
}

// `docs/language.md` runs as the documentation of `model!`.
pages! {
    architecture: "docs/architecture.md",
    censoring: "docs/censoring.md",
    data: "docs/data.md",
    distributions: "docs/distributions.md",
    errors: "docs/errors.md",
    inference: "docs/inference.md",
    limits: "docs/limits.md",
    meaning: "docs/meaning.md",
    ode: "docs/ode.md",
    optimizer: "docs/optimizer.md",
    performance: "docs/performance.md",
    plots: "docs/plots.md",
    readme: "README.md",
    starts: "docs/starts.md",
    translations: "docs/translations.md",
    tutorial: "docs/tutorial.md",
}

/// What stands between the last line of a Rust block and the first line of its output.
pub const BEFORE_OUTPUT: &str = "\n```\n\n```text\n";

/// The root of the workspace.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Asserts that the doctest with this `label` prints the `text` block under it.
pub fn prints(label: &str) {
    // A doctest is a process of its own, so a second run of it gives its output.
    const IS_SECOND_RUN: &str = "WILKS_MANUAL_SECOND_RUN";
    if env::var_os(IS_SECOND_RUN).is_some() {
        return;
    }
    let mut second_run = Command::new(env::current_exe().unwrap());
    let output = second_run.env(IS_SECOND_RUN, "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();

    // Other doctests may be overwriting the same page.
    let lock = File::open(root().join("Cargo.toml")).unwrap();
    lock.lock().unwrap();
    let call = format!("wilks_tests::prints({label:?})");
    let texts = PAGES.iter().map(|page| (page, fs::read_to_string(root().join(page)).unwrap()));
    let (page, mut text) =
        texts.into_iter().find(|(_, text)| text.contains(&call)).expect("a page has the label");
    let at = text.find(&call).unwrap();
    let line_end = at + text[at..].find('\n').unwrap();
    assert!(text[line_end..].starts_with(BEFORE_OUTPUT), "{page} shows no output for `{label}`");
    let start = line_end + BEFORE_OUTPUT.len();
    let shown = start..start + text[start..].find("```").unwrap();

    if env::var_os("MANUAL").is_some_and(|mode| mode == "overwrite") {
        text.replace_range(shown, &printed);
        fs::write(root().join(page), text).unwrap();
    } else {
        let shown = &text[shown];
        assert!(shown == printed, "{page} shows\n{shown}\nbut `{label}` prints\n{printed}");
    }
}
