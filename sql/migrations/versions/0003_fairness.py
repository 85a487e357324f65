"""Fairness indices."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        create table fairness_results (
            as_of date not null,
            experiment text not null,
            variant text not null,
            attribute text not null,
            index_name text not null,
            group_name text,
            value double precision,
            ci_low double precision,
            ci_high double precision,
            verdict text not null,
            reason text,
            family text not null,
            n bigint,
            hidden boolean not null,
            noise double precision,
            value_control double precision,
            change double precision,
            change_ci_low double precision,
            change_ci_high double precision,
            p_value double precision,
            p_adjusted double precision,
            change_p_value double precision,
            change_p_adjusted double precision,
            worst_group text,
            queued boolean not null,
            note text,
            position integer not null
        );
        -- A summary has no group, and a group's name may be too long for an index.
        create unique index on fairness_results
            (experiment, as_of, variant, attribute, index_name, md5(coalesce(group_name, '')));
        create index on fairness_results (as_of);
        create view fairness as select * from fairness_results;
    """)
