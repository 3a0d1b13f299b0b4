//! The manual is whole: every page runs, shown output is checked, and links lead somewhere.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use wilks_tests::manual::{BEFORE_OUTPUT, PAGES, root};

/// Each page's path from the root, with its text.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let paths = docs.chain(["README.md".to_owned()]);
    let paths = paths.filter(|path| path.ends_with(".md") && root().join(path).exists());
    paths.map(|path| (path.clone(), fs::read_to_string(root().join(path)).unwrap())).collect()
}

/// The text outside fenced blocks.
fn prose(text: &str) -> String {
    text.split("```").step_by(2).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    let prose = prose(&fs::read_to_string(page).unwrap());
    prose.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_page_runs_as_doctests() {
    for (page, text) in pages() {
        let mut fences = text.lines().filter(|line| line.starts_with("```"));
        let is_skipped = |fence: &str| fence.contains("ignore") || fence.contains("no_run");
        assert!(!fences.any(is_skipped), "{page} has a block that does not run");
        let runs = PAGES.contains(&page.as_str()) || page == "docs/language.md";
        assert!(runs, "add {page} to `pages!` in tests/src/manual.rs");
    }
}

#[test]
fn output_under_a_rust_block_is_checked() {
    let mut labels = HashSet::new();
    for (page, text) in pages() {
        // `.ci/outside` checks the output of the README's first block.
        for (at, _) in text.match_indices(BEFORE_OUTPUT).skip(usize::from(page == "README.md")) {
            let (_, block) = text[..at].rsplit_once("```").unwrap();
            if block.starts_with("rust") {
                let label =
                    block.split_once("wilks_tests::prints(\"").map(|(_, rest)| rest.to_owned());
                let label = label.unwrap_or_else(|| panic!("{page} does not check\n{block}"));
                assert!(labels.insert(label), "{page} repeats the label of\n{block}");
            }
        }
    }
    assert!(!labels.is_empty());
}

#[test]
fn relative_links_lead_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let (path, prose) = (root().join(&page), prose(&text));
        let outside_code: String = prose.split('`').step_by(2).collect();
        let links = outside_code.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
        for (link, _) in links.filter(|(link, _)| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || anchors(&target).iter().any(|heading| heading == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}
