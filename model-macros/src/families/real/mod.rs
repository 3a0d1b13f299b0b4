//! Families on the whole real line.

mod cauchy;
mod gev;
mod gumbel;
mod laplace;
mod logistic;
mod normal;
mod student_t;

pub use cauchy::Cauchy;
pub use gev::Gev;
pub use gumbel::Gumbel;
pub use laplace::Laplace;
pub use logistic::Logistic;
pub use normal::Normal;
pub use student_t::StudentT;
