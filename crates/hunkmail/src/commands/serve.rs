/// x
#[derive(clap::Args)]
pub struct Arguments {}
impl Arguments {
    pub fn run(self, _: &crate::context::Context) -> anyhow::Result<crate::Outcome> {
        Ok(crate::Outcome::Failure)
    }
}
