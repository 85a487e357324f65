"""Each group's change against control's, and the verdict on whether it lost."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.execute("""
        create table group_results (
            as_of date,
            experiment text,
            variant text not null,
            metric text not null,
            attribute text not null,
            group_name text not null,
            lift double precision,
            ci_low double precision,
            ci_high double precision,
            rest_lift double precision,
            p_adjusted double precision,
            verdict text not null,
            reason text,
            n_control bigint,
            n_treatment bigint,
            share double precision,
            p_value double precision,
            detectable_loss double precision,
            window_rule text not null,
            subject text not null,
            doubt text,
            position integer,
            -- A group's name may be too long for an index.
            primary key (experiment, as_of, position)
        );
        create index on group_results (as_of);
        create view groups as
        select as_of, experiment, variant, metric, attribute, group_name, lift, ci_low, ci_high,
            rest_lift, p_adjusted, verdict, reason, n_control, n_treatment, share, p_value,
            detectable_loss, window_rule
        from group_results;
    """)
