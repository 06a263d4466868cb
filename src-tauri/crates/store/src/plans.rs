//! Plans, and what became of them.

use assay_protocol::{Plan, Result, SessionId, TurnId};

use crate::{
    Store,
    error::not_found,
    sql::{Json, Queries},
};

impl Store {
    pub fn save_plan(&self, plan: &Plan) -> Result<()> {
        self.write(|db| db.run("UPDATE turns SET proposal = ?2 WHERE id = ?1", (&plan.plan_id, Json(plan))).map(drop))
    }

    pub fn latest_plan(&self, session_id: &SessionId) -> Result<Option<Plan>> {
        let sql = "SELECT proposal FROM turns WHERE agent_id = ?1 AND proposal IS NOT NULL ORDER BY key DESC LIMIT 1";
        self.read(|db| Ok(db.value::<Json<Plan>>(sql, [session_id])?.map(|plan| plan.0)))
    }

    pub fn change_plan(
        &self,
        session_id: &SessionId,
        plan_id: &TurnId,
        change: impl FnOnce(&mut Plan) -> Result<()>,
    ) -> Result<Plan> {
        self.write(|db| {
            let sql = "SELECT proposal FROM turns WHERE id = ?2 AND agent_id = ?1";
            let Json(mut plan) = db.value(sql, (session_id, plan_id))?.ok_or_else(|| not_found("plan", plan_id))?;
            change(&mut plan)?;
            db.run("UPDATE turns SET proposal = ?2 WHERE id = ?1", (plan_id, Json(&plan)))?;
            Ok(plan)
        })
    }
}
