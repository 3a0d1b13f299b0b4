//! What the tests of the public API share.

pub mod checks;
pub mod line;
pub mod manual;
mod random;
pub mod surface;

pub use manual::prints;
pub use random::normals;
