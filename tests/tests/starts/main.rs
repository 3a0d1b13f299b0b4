//! Automatic starts reach the optimum that is found from the true values.

mod audit;
mod families;
mod shapes;
mod trial;
