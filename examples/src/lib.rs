//! Worked analyses with wilks.
