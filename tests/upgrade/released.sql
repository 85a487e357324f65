-- Written by commit 4c10a29, through write_released.py. Do not edit.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA ineq;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE ineq.outbox (
    alert_id bigint NOT NULL,
    experiment text,
    as_of date NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    reason text,
    subject text,
    recipients text[] DEFAULT '{}'::text[] NOT NULL,
    delivered_to text[] DEFAULT '{}'::text[] NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    queued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    sent_at timestamp with time zone,
    CONSTRAINT outbox_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'sent'::text, 'unsent'::text, 'withdrawn'::text])))
);
CREATE VIEW ineq.alerts AS
 SELECT alert_id,
    experiment,
    as_of,
    state,
    reason,
    subject,
    recipients,
    delivered_to,
    attempts,
    queued_at,
    sent_at
   FROM ineq.outbox;
CREATE TABLE ineq.audit_settings (
    settings_id text NOT NULL,
    settings jsonb NOT NULL
);
CREATE TABLE ineq.audits (
    as_of date NOT NULL,
    experiment text NOT NULL,
    owner text,
    description text,
    control text NOT NULL,
    start_date date NOT NULL,
    end_date date,
    last_day date NOT NULL,
    final boolean NOT NULL,
    units bigint NOT NULL,
    kind text,
    design jsonb NOT NULL,
    settings_id text NOT NULL,
    audited_at timestamp with time zone NOT NULL
);
CREATE TABLE ineq.check_results (
    as_of date NOT NULL,
    experiment text NOT NULL,
    segment text NOT NULL,
    check_name text NOT NULL,
    passed boolean NOT NULL,
    p_value double precision,
    detail text NOT NULL,
    severity text,
    observed double precision
);
CREATE VIEW ineq.checks AS
 SELECT as_of,
    experiment,
    segment,
    check_name,
    passed,
    p_value,
    detail,
    severity,
    observed
   FROM ineq.check_results;
CREATE TABLE ineq.deep_dives (
    as_of date NOT NULL,
    experiment text NOT NULL,
    segment text NOT NULL,
    variant text NOT NULL,
    metric text NOT NULL,
    epsilon double precision NOT NULL,
    analysis jsonb,
    problem text,
    summary jsonb NOT NULL,
    notes jsonb NOT NULL
);
CREATE TABLE ineq.fairness_results (
    as_of date NOT NULL,
    experiment text NOT NULL,
    variant text NOT NULL,
    attribute text NOT NULL,
    index_name text NOT NULL,
    group_name text,
    value double precision,
    ci_low double precision,
    ci_high double precision,
    verdict text NOT NULL,
    reason text,
    family text NOT NULL,
    n bigint,
    hidden boolean NOT NULL,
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
    queued boolean NOT NULL,
    note text,
    "position" integer NOT NULL
);
CREATE VIEW ineq.fairness AS
 SELECT as_of,
    experiment,
    variant,
    attribute,
    index_name,
    group_name,
    value,
    ci_low,
    ci_high,
    verdict,
    reason,
    family,
    n,
    hidden,
    noise,
    value_control,
    change,
    change_ci_low,
    change_ci_high,
    p_value,
    p_adjusted,
    change_p_value,
    change_p_adjusted,
    worst_group,
    queued,
    note,
    "position"
   FROM ineq.fairness_results;
CREATE TABLE ineq.tracked_findings (
    experiment text NOT NULL,
    kind text NOT NULL,
    variant text NOT NULL,
    subject text NOT NULL,
    holds boolean DEFAULT false NOT NULL,
    first_flagged date NOT NULL,
    as_of date NOT NULL,
    test text,
    scope text,
    impact double precision,
    evidence jsonb,
    users_lost boolean DEFAULT false NOT NULL,
    raised boolean DEFAULT false NOT NULL,
    alert_id bigint
);
CREATE VIEW ineq.findings AS
 SELECT experiment,
    kind,
    NULLIF(variant, ''::text) AS variant,
    subject,
    scope,
    holds,
    first_flagged,
    as_of,
    impact,
    evidence,
    alert_id
   FROM ineq.tracked_findings;
CREATE TABLE ineq.headlines (
    experiment text NOT NULL,
    month date NOT NULL,
    as_of date NOT NULL,
    newest boolean NOT NULL,
    owner text,
    description text,
    final boolean NOT NULL,
    kind text,
    segment text,
    variant text,
    metric text,
    epsilon double precision,
    lift double precision,
    delta double precision,
    verdict text,
    sitewide_delta double precision,
    sitewide_verdict text,
    users_lost boolean,
    direction text,
    sitewide boolean,
    change double precision,
    searched text GENERATED ALWAYS AS (lower(((((experiment || ' '::text) || COALESCE(description, ''::text)) || ' '::text) || COALESCE(owner, ''::text)))) STORED
);
CREATE TABLE ineq.impact_results (
    as_of date NOT NULL,
    experiment text NOT NULL,
    segment text NOT NULL,
    variant text NOT NULL,
    metric text NOT NULL,
    epsilon double precision NOT NULL,
    n_control bigint NOT NULL,
    n_treatment bigint NOT NULL,
    mean_control double precision,
    mean_treatment double precision,
    atkinson_control double precision,
    atkinson_treatment double precision,
    variance_control double precision,
    variance_treatment double precision,
    delta double precision,
    std_error double precision,
    ci_low double precision,
    ci_high double precision,
    p_value double precision,
    p_adjusted double precision,
    verdict text NOT NULL,
    reason text,
    sitewide_delta double precision,
    sitewide_std_error double precision,
    sitewide_p_value double precision,
    sitewide_verdict text NOT NULL,
    sitewide_reason text,
    sitewide_p_adjusted double precision,
    sitewide_ci_low double precision,
    sitewide_ci_high double precision,
    sitewide_atkinson_control double precision,
    sitewide_atkinson_treatment double precision,
    sitewide_worth double precision,
    worth double precision,
    delta_from_activity double precision,
    delta_among_active double precision,
    active_share_control double precision,
    active_share_treatment double precision,
    equivalent_control double precision,
    equivalent_treatment double precision,
    lift double precision,
    lift_ci_low double precision,
    lift_ci_high double precision,
    lift_p_value double precision,
    share_moved double precision,
    cap double precision,
    alpha double precision NOT NULL
);
CREATE VIEW ineq.impacts AS
 SELECT impact_results.as_of,
    impact_results.experiment,
    impact_results.segment,
    impact_results.variant,
    impact_results.metric,
    impact_results.epsilon,
    impact_results.n_control,
    impact_results.n_treatment,
    impact_results.mean_control,
    impact_results.mean_treatment,
    impact_results.atkinson_control,
    impact_results.atkinson_treatment,
    impact_results.variance_control,
    impact_results.variance_treatment,
    impact_results.delta,
    impact_results.std_error,
    impact_results.ci_low,
    impact_results.ci_high,
    impact_results.p_value,
    impact_results.p_adjusted,
    impact_results.verdict,
    impact_results.reason,
    impact_results.sitewide_delta,
    impact_results.sitewide_std_error,
    impact_results.sitewide_p_value,
    impact_results.sitewide_verdict,
    impact_results.sitewide_reason,
    impact_results.sitewide_p_adjusted,
    impact_results.sitewide_ci_low,
    impact_results.sitewide_ci_high,
    impact_results.sitewide_atkinson_control,
    impact_results.sitewide_atkinson_treatment,
    impact_results.sitewide_worth,
    impact_results.worth,
    impact_results.delta_from_activity,
    impact_results.delta_among_active,
    impact_results.active_share_control,
    impact_results.active_share_treatment,
    impact_results.equivalent_control,
    impact_results.equivalent_treatment,
    impact_results.lift,
    impact_results.lift_ci_low,
    impact_results.lift_ci_high,
    impact_results.lift_p_value,
    impact_results.share_moved,
    impact_results.cap,
    impact_results.alpha,
    audit_settings.settings
   FROM ((ineq.impact_results
     LEFT JOIN ineq.audits USING (experiment, as_of))
     LEFT JOIN ineq.audit_settings USING (settings_id));
CREATE TABLE ineq.ineq_version (
    version_num character varying(32) NOT NULL
);
ALTER TABLE ineq.outbox ALTER COLUMN alert_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ineq.outbox_alert_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE ineq.review_changes (
    change_id bigint NOT NULL,
    experiment text NOT NULL,
    changed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    changed_by text NOT NULL,
    field text NOT NULL,
    old_value text,
    new_value text,
    reason text
);
ALTER TABLE ineq.review_changes ALTER COLUMN change_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ineq.review_changes_change_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW ineq.review_history AS
 SELECT change_id,
    experiment,
    changed_at,
    changed_by,
    field,
    old_value,
    new_value,
    reason
   FROM ineq.review_changes;
CREATE TABLE ineq.reviews (
    experiment text NOT NULL,
    owner text GENERATED ALWAYS AS (COALESCE(assigned_owner, declared_owner)) STORED,
    status text DEFAULT 'new'::text NOT NULL,
    kind text NOT NULL,
    as_of date NOT NULL,
    holds boolean NOT NULL,
    first_flagged date NOT NULL,
    description text,
    declared_owner text,
    variant text,
    subject text NOT NULL,
    scope text NOT NULL,
    metric text,
    segment text,
    epsilon double precision,
    delta double precision,
    sitewide_delta double precision,
    lift double precision,
    impact double precision,
    evidence jsonb NOT NULL,
    assigned_owner text,
    intended boolean,
    intervention text,
    notes text,
    updated_by text,
    updated_at timestamp with time zone,
    revision integer DEFAULT 0 NOT NULL,
    searched text GENERATED ALWAYS AS (lower(((((((((((experiment || ' '::text) || subject) || ' '::text) || COALESCE(description, ''::text)) || ' '::text) || COALESCE(assigned_owner, declared_owner, ''::text)) || ' '::text) || COALESCE(intervention, ''::text)) || ' '::text) || COALESCE(notes, ''::text)))) STORED,
    CONSTRAINT reviews_status_check CHECK ((status = ANY (ARRAY['new'::text, 'contacted'::text, 'investigating'::text, 'resolved'::text, 'dismissed'::text])))
);
CREATE VIEW ineq.review_queue AS
 SELECT experiment,
    owner,
    status,
    kind,
    as_of,
    holds,
    first_flagged,
    description,
    declared_owner,
    variant,
    subject,
    scope,
    metric,
    segment,
    epsilon,
    delta,
    sitewide_delta,
    lift,
    impact,
    evidence,
    assigned_owner,
    intended,
    intervention,
    notes,
    updated_by,
    updated_at,
    revision
   FROM ineq.reviews;
CREATE TABLE ineq.run_parts (
    run_key text NOT NULL,
    name text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY ineq.run_parts ALTER COLUMN content SET STORAGE EXTERNAL;
CREATE TABLE ineq.runs (
    run_key text NOT NULL,
    whole_day date,
    backfill boolean NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    settings_id text DEFAULT ''::text NOT NULL,
    published boolean DEFAULT false NOT NULL
);
CREATE TABLE ineq.source_faults (
    check_name text NOT NULL,
    severity text NOT NULL,
    as_of date NOT NULL,
    detail text NOT NULL,
    experiments text[] NOT NULL,
    extent double precision NOT NULL,
    alerted_extent double precision,
    alert_id bigint
);
CREATE TABLE ineq.unfinished_backfills (
    days daterange NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
INSERT INTO ineq.audit_settings VALUES
	('697bcf3ab4244b34', '{"schema": "ineq", "epsilon": [0.2], "metrics": {"sessions": {"cap": null, "value": "sessions", "source": "activity", "epsilon": null, "cap_percentile": null, "negative_as_zero": false}}, "sources": {"units": null, "labels": null, "offers": null, "variants": null, "assignments": null, "experiments": null}, "embedded": false, "fairness": {"bands": 5, "crossed": [], "min_gap": 0.05, "attributes": {}, "max_groups": 20}, "timezone": "UTC", "late_days": 2, "attributes": ["tier"], "thresholds": {"alpha": 0.05, "min_days": 3, "min_delta": 0.001, "min_units": 100, "sample_ratio_p": 0.001, "min_group_units": 30, "min_active_units": 10, "crossovers_warning": 0.01, "min_sitewide_delta": 0.0001, "crossovers_blocking": 0.1}}');
INSERT INTO ineq.audits VALUES
	('2026-03-10', 'coupons', 'coupons@example.com', 'About coupons', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 400, 'disparity', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "coupons", "as_of": "2026-03-10", "owner": "coupons@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About coupons"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-10', 'feed', 'feed@example.com', 'About feed', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 400, 'increase', '{"slots": [[[0, "control", "app", 100, 100], 0, 0], [[0, "control", "web", 100, 100], 0, 1], [[0, "treatment", "app", 100, 100], 1, 0], [[0, "treatment", "web", 100, 100], 1, 1]], "strata": [["app", null, [0.5, 0.5]], ["web", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "feed", "as_of": "2026-03-10", "owner": "feed@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About feed"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-10', 'lopsided', 'lopsided@example.com', 'About lopsided', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 280, 'data_quality', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 80, 80], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "lopsided", "as_of": "2026-03-10", "owner": "lopsided@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About lopsided"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-10', 'pending', 'pending@example.com', 'About pending', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 400, 'increase', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "pending", "as_of": "2026-03-10", "owner": "pending@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About pending"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-10', 'tips', 'tips@example.com', 'About tips', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 400, 'decrease', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "tips", "as_of": "2026-03-10", "owner": "tips@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About tips"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-10', 'tripled', 'tripled@example.com', 'About tripled', 'control', '2026-03-01', '2026-03-20', '2026-03-10', false, 400, 'increase', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "tripled", "as_of": "2026-03-10", "owner": "tripled@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About tripled"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:52:59.713445+00'),
	('2026-03-14', 'coupons', 'coupons@example.com', 'About coupons', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 400, 'disparity', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "coupons", "as_of": "2026-03-14", "owner": "coupons@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About coupons"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00'),
	('2026-03-14', 'feed', 'feed@example.com', 'About feed', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 400, 'increase', '{"slots": [[[0, "control", "app", 100, 100], 0, 0], [[0, "control", "web", 100, 100], 0, 1], [[0, "treatment", "app", 100, 100], 1, 0], [[0, "treatment", "web", 100, 100], 1, 1]], "strata": [["app", null, [0.5, 0.5]], ["web", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "feed", "as_of": "2026-03-14", "owner": "feed@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About feed"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00'),
	('2026-03-14', 'lopsided', 'lopsided@example.com', 'About lopsided', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 280, 'data_quality', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 80, 80], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "lopsided", "as_of": "2026-03-14", "owner": "lopsided@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About lopsided"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00'),
	('2026-03-14', 'pending', 'pending@example.com', 'About pending', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 400, 'increase', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "pending", "as_of": "2026-03-14", "owner": "pending@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About pending"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00'),
	('2026-03-14', 'tips', 'tips@example.com', 'About tips', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 400, 'decrease', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "tips", "as_of": "2026-03-14", "owner": "tips@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About tips"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00'),
	('2026-03-14', 'tripled', 'tripled@example.com', 'About tripled', 'control', '2026-03-01', '2026-03-20', '2026-03-14', false, 400, 'increase', '{"slots": [[[0, "control", "", 200, 200], 0, 0], [[0, "treatment", "", 200, 200], 1, 0]], "strata": [["(all)", null, [0.5, 0.5]]], "experiment": {"end": "2026-03-20", "name": "tripled", "as_of": "2026-03-14", "owner": "tripled@example.com", "start": "2026-03-01", "problem": null, "traffic": 1.0, "weights": [[null, null, 0, 1.0], [null, null, 1, 1.0]], "variants": ["control", "treatment"], "description": "About tripled"}, "undeclared": [], "incomplete_rows": 0}', '697bcf3ab4244b34', '2027-01-02 17:53:04.792244+00');
INSERT INTO ineq.check_results VALUES
	('2026-03-10', 'coupons', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-10', 'coupons', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'coupons', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'coupons', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-10', 'feed', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''app'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'feed', 'app', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''app'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'feed', 'web', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''web'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'feed', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'feed', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'assignments', true, NULL, '280 units are analysed.', NULL, 280),
	('2026-03-10', 'lopsided', '(all)', 'sample_ratio', false, 7.425002682552976e-13, 'The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.
New units by day: 2026-03-01 100/40; 2026-03-06 100/40.', 'blocking', 7.425002682552976e-13),
	('2026-03-10', 'lopsided', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'lopsided', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-10', 'pending', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'pending', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'pending', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-10', 'tips', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'tips', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'tips', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-10', 'tripled', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-10', 'tripled', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-10.', NULL, 0),
	('2026-03-10', 'tripled', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-14', 'coupons', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'coupons', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'coupons', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-14', 'feed', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''app'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'feed', 'app', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''app'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'feed', 'web', 'sample_ratio', true, 1, 'The arms fit their weights in segment ''web'': control 100 (50.0%, declared 50.0%), treatment 100 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'feed', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'feed', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'assignments', true, NULL, '280 units are analysed.', NULL, 280),
	('2026-03-14', 'lopsided', '(all)', 'sample_ratio', false, 7.425002682552976e-13, 'The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.
New units by day: 2026-03-01 100/40; 2026-03-06 100/40.', 'blocking', 7.425002682552976e-13),
	('2026-03-14', 'lopsided', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'lopsided', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-14', 'pending', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'pending', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'pending', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-14', 'tips', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'tips', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'tips', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'metadata', true, NULL, 'Its dates, control, traffic and weights are usable.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'assignments', true, NULL, '400 units are analysed.', NULL, 400),
	('2026-03-14', 'tripled', '(all)', 'sample_ratio', true, 1, 'The arms fit their weights: control 200 (50.0%, declared 50.0%), treatment 200 (50.0%, declared 50.0%).', NULL, 1),
	('2026-03-14', 'tripled', '(all)', 'crossovers', true, NULL, 'No unit is left out for being in two variants.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'undeclared_variants', true, NULL, 'Every logged variant and segment is declared.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'null_ids', true, NULL, 'No id is NULL.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'invalid_values', true, NULL, 'All totals are usable.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'empty_sources', true, NULL, 'Every metric has rows in the window.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'freshness', true, NULL, 'Every metric has rows for 2026-03-14.', NULL, 0),
	('2026-03-14', 'tripled', '(all)', 'units', true, NULL, '2,280 units; 0 have several rows and count once.', NULL, 0);
INSERT INTO ineq.deep_dives VALUES
	('2026-03-10', 'feed', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.17435897435897418, "treatment": 0.43301282051282153}, "lift": {"low": -0.11996310103931976, "high": 0.1199631010393202, "value": 0.0000000000000002220446049250313}, "mean": {"control": 15.600000000000001, "treatment": 15.600000000000003}, "delta": {"low": 0.05654559008782141, "high": 0.08311246704362511, "value": 0.06982902856572326}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.1294871794871796, 0.2641025641025643, 0.4615384615384617, 0.7256410256410257, 1.0], "treatment": [0.0, 0.01320512820512818, 0.07060897435897405, 0.2669551282051268, 0.609615384615384, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154436916, "treatment": 0.08128632072016018}, "epsilons": [{"delta": {"low": 0.027069911237268644, "high": 0.04036467609557904, "value": 0.03371729366642384}, "epsilon": 0.1, "equivalent_lift": -0.03391111309311107}, {"delta": {"low": 0.056545590087821666, "high": 0.08311246704362352, "value": 0.0698290285657226}, "epsilon": 0.2, "equivalent_lift": -0.0706383528111887}, {"delta": {"low": 0.08849370369052069, "high": 0.12808723455925075, "value": 0.10829046912488571}, "epsilon": 0.3, "equivalent_lift": -0.11018778308532268}, {"delta": {"low": 0.12180514233691078, "high": 0.17612285036590256, "value": 0.14896399635140667}, "epsilon": 0.4, "equivalent_lift": -0.1524698550632892}, {"delta": {"low": 0.15667843133020615, "high": 0.2265123207349266, "value": 0.19159537603256638}, "epsilon": 0.5, "equivalent_lift": -0.19727190775753703}, {"delta": {"low": 0.19279401224496273, "high": 0.27879319551043036, "value": 0.23579360387769654}, "epsilon": 0.6, "equivalent_lift": -0.24423338958126461}, {"delta": {"low": 0.22970441712702377, "high": 0.3323360644213204, "value": 0.2810202407741721}, "epsilon": 0.7, "equivalent_lift": -0.2928301084182416}, {"delta": {"low": 0.26687003626614164, "high": 0.3863204668370099, "value": 0.32659525155157576}, "epsilon": 0.8, "equivalent_lift": -0.34237528596818845}, {"delta": {"low": 0.3036948436532727, "high": 0.4397561986235472, "value": 0.37172552113840995}, "epsilon": 0.9, "equivalent_lift": -0.39204468697804945}, {"delta": {"low": 0.3395813532841498, "high": 0.49153538218075005, "value": 0.4155583677324499}, "epsilon": 1.0, "equivalent_lift": -0.4409293477197127}, {"delta": {"low": 0.49117639659007817, "high": 0.6900571389853511, "value": 0.5906167677877147}, "epsilon": 1.5, "equivalent_lift": -0.6458022009081551}, {"delta": {"low": 0.5924180560783352, "high": 0.7601070134478165, "value": 0.6762625347630759}, "epsilon": 2.0, "equivalent_lift": -0.7613587786259541}, {"delta": {"low": 0.6503290646966617, "high": 0.7612826090501106, "value": 0.7058058368733862}, "epsilon": 2.5, "equivalent_lift": -0.816849440510967}, {"delta": {"low": 0.6755179960217422, "high": 0.7474454079873144, "value": 0.7114817020045283}, "epsilon": 3.0, "equivalent_lift": -0.8446510268372621}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": 0.0558211585534502, "high": 0.08230597811861047, "value": 0.06906356833603033}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": -0.7191834722883422, "high": -0.6308165277116574, "value": -0.6749999999999998}, "mean": {"control": 10.399999999999999, "treatment": 3.380000000000001}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 0.3132471407017667, "high": 0.3617528592982336, "value": 0.33750000000000013}, "mean": {"control": 20.800000000000004, "treatment": 27.820000000000007}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345100182, "treatment": 0.008512938768625578}, "between": {"control": 0.011384149980985914, "treatment": 0.0727733819515346}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 10 days before", "groups": [{"lift": {"low": -0.11996310103931972, "high": 0.11996310103932016, "value": 0.0000000000000002220446049250313}, "mean": {"control": 15.600000000000001, "treatment": 15.600000000000005}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.7191834722883422, "high": -0.6308165277116574, "value": -0.6749999999999998}, "group": "free", "breakdown": "tier", "explained": 0.9898539700587127, "delta_without": 0.0007084874145988351}], "break_even_epsilon": null}', NULL, '["The mean of sessions did not clearly change (+0.0%). Inequality among the experiment''s units rose (+0.0698).", "Exploratory: the group that best explains the change is tier = free. Its mean fell by 67.5%, and without it the change in inequality is +0.0007."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-10', 'pending', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.17435897435897418, "treatment": 0.4330128205128203}, "lift": {"low": -0.11996310103932031, "high": 0.11996310103931943, "value": -0.0000000000000004440892098500626}, "mean": {"control": 15.6, "treatment": 15.599999999999993}, "delta": {"low": 0.056545590087820743, "high": 0.08311246704362378, "value": 0.06982902856572226}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.1294871794871795, 0.2641025641025642, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.013205128205128215, 0.07060897435897441, 0.26695512820512823, 0.6096153846153848, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154437027, "treatment": 0.08128632072015929}, "epsilons": [{"delta": {"low": 0.027069911237268644, "high": 0.04036467609557904, "value": 0.03371729366642384}, "epsilon": 0.1, "equivalent_lift": -0.03391111309311107}, {"delta": {"low": 0.056545590087821666, "high": 0.08311246704362352, "value": 0.0698290285657226}, "epsilon": 0.2, "equivalent_lift": -0.0706383528111887}, {"delta": {"low": 0.08849370369052069, "high": 0.12808723455925075, "value": 0.10829046912488571}, "epsilon": 0.3, "equivalent_lift": -0.11018778308532252}, {"delta": {"low": 0.12180514233691078, "high": 0.17612285036590256, "value": 0.14896399635140667}, "epsilon": 0.4, "equivalent_lift": -0.15246985506328953}, {"delta": {"low": 0.15667843133020615, "high": 0.2265123207349266, "value": 0.19159537603256638}, "epsilon": 0.5, "equivalent_lift": -0.1972719077575368}, {"delta": {"low": 0.19279401224496273, "high": 0.27879319551043036, "value": 0.23579360387769654}, "epsilon": 0.6, "equivalent_lift": -0.24423338958126528}, {"delta": {"low": 0.22970441712702377, "high": 0.3323360644213204, "value": 0.2810202407741721}, "epsilon": 0.7, "equivalent_lift": -0.2928301084182416}, {"delta": {"low": 0.26687003626614164, "high": 0.3863204668370099, "value": 0.32659525155157576}, "epsilon": 0.8, "equivalent_lift": -0.34237528596818767}, {"delta": {"low": 0.3036948436532727, "high": 0.4397561986235472, "value": 0.37172552113840995}, "epsilon": 0.9, "equivalent_lift": -0.39204468697805017}, {"delta": {"low": 0.3395813532841498, "high": 0.49153538218075005, "value": 0.4155583677324499}, "epsilon": 1.0, "equivalent_lift": -0.4409293477197135}, {"delta": {"low": 0.49117639659007817, "high": 0.6900571389853511, "value": 0.5906167677877147}, "epsilon": 1.5, "equivalent_lift": -0.6458022009081553}, {"delta": {"low": 0.5924180560783352, "high": 0.7601070134478165, "value": 0.6762625347630759}, "epsilon": 2.0, "equivalent_lift": -0.7613587786259542}, {"delta": {"low": 0.6503290646966617, "high": 0.7612826090501106, "value": 0.7058058368733862}, "epsilon": 2.5, "equivalent_lift": -0.816849440510967}, {"delta": {"low": 0.6755179960217422, "high": 0.7474454079873144, "value": 0.7114817020045283}, "epsilon": 3.0, "equivalent_lift": -0.8446510268372621}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": 0.055822384871535485, "high": 0.08230861371995077, "value": 0.06906549929574313}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": -0.719183472288342, "high": -0.6308165277116572, "value": -0.6749999999999996}, "mean": {"control": 10.399999999999999, "treatment": 3.3800000000000034}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 0.31324714070176535, "high": 0.36175285929823225, "value": 0.3374999999999988}, "mean": {"control": 20.800000000000004, "treatment": 27.819999999999983}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345111285, "treatment": 0.0085129387686248}, "between": {"control": 0.011384149980985914, "treatment": 0.07277338195153449}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 10 days before", "groups": [{"lift": {"low": -0.11996310103932017, "high": 0.11996310103931951, "value": -0.00000000000000033306690738754696}, "mean": {"control": 15.6, "treatment": 15.599999999999994}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.719183472288342, "high": -0.6308165277116572, "value": -0.6749999999999996}, "group": "free", "breakdown": "tier", "explained": 0.989853970058738, "delta_without": 0.0007084874145970588}], "break_even_epsilon": null}', NULL, '["The mean of sessions did not clearly change (-0.0%). Inequality among the experiment''s units rose (+0.0698).", "Exploratory: the group that best explains the change is tier = free. Its mean fell by 67.5%, and without it the change in inequality is +0.0007."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-10', 'tips', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.17435897435897418, "treatment": 0.07175909361955868}, "lift": {"low": 0.02164600219180373, "high": 0.12835399780819529, "value": 0.07499999999999951}, "mean": {"control": 15.6, "treatment": 16.769999999999992}, "delta": {"low": -0.011046327837089576, "high": -0.008507191964119098, "value": -0.009776759900604337}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.1294871794871795, 0.2641025641025642, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.15968992248062022, 0.3475253428741802, 0.5519976147883124, 0.7683363148479427, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154437249, "treatment": 0.0016805322538329115}, "epsilons": [{"delta": {"low": -0.005514411308695926, "high": -0.004240541230956158, "value": -0.004877476269826042}, "epsilon": 0.1, "equivalent_lift": 0.08027342733550172}, {"delta": {"low": -0.01104632783708752, "high": -0.008507191964118933, "value": -0.009776759900603227}, "epsilon": 0.2, "equivalent_lift": 0.08563182886256336}, {"delta": {"low": -0.016588573314462708, "high": -0.012794400426475413, "value": -0.014691486870469062}, "epsilon": 0.3, "equivalent_lift": 0.09107005732068249}, {"delta": {"low": -0.0221337920492196, "high": -0.017096450914176123, "value": -0.01961512148169786}, "epsilon": 0.4, "equivalent_lift": 0.0965825193524028}, {"delta": {"low": -0.027674491130003125, "high": -0.021407497592993614, "value": -0.02454099436149837}, "epsilon": 0.5, "equivalent_lift": 0.10216319434176803}, {"delta": {"low": -0.03320308527919275, "high": -0.02572160042407961, "value": -0.02946234285163618}, "epsilon": 0.6, "equivalent_lift": 0.1078056585162824}, {"delta": {"low": -0.03871194377908147, "high": -0.030032762705198855, "value": -0.03437235324214016}, "epsilon": 0.7, "equivalent_lift": 0.11350311419264793}, {"delta": {"low": -0.04419343882883479, "high": -0.0343349696671, "value": -0.039264204247967394}, "epsilon": 0.8, "equivalent_lift": 0.11924842393110287}, {"delta": {"low": -0.04963999464290461, "high": -0.03862222752916575, "value": -0.04413111108603518}, "epsilon": 0.9, "equivalent_lift": 0.12503414924845518}, {"delta": {"low": -0.05504413657176696, "high": -0.042888602399177383, "value": -0.04896636948547217}, "epsilon": 1.0, "equivalent_lift": 0.13085259342962355}, {"delta": {"low": -0.08118006004503497, "high": -0.06370840654987431, "value": -0.07244423329745464}, "epsilon": 1.5, "equivalent_lift": 0.16015419210494075}, {"delta": {"low": -0.10527109842136574, "high": -0.08321158721133202, "value": -0.09424134281634888}, "epsilon": 2.0, "equivalent_lift": 0.18905752976460946}, {"delta": {"low": -0.12673729454409716, "high": -0.10090882094714032, "value": -0.11382305774561874}, "epsilon": 2.5, "equivalent_lift": 0.21661050871621337}, {"delta": {"low": -0.1452801503739559, "high": -0.116511884645644, "value": -0.13089601750979996}, "epsilon": 3.0, "equivalent_lift": 0.24205076804307832}], "influence": {"arm": "control", "drives": false, "extreme": "lowest", "delta_without": {"low": -0.011012145041929673, "high": -0.008470259667209861, "value": -0.009741202354569767}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": 0.41862413577771446, "high": 0.48137586422228457, "value": 0.4499999999999995}, "mean": {"control": 10.4, "treatment": 15.079999999999997}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": -0.12244082853629783, "high": -0.1025591714637036, "value": -0.11250000000000071}, "mean": {"control": 20.8, "treatment": 18.459999999999987}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345133489, "treatment": 0.0006627925083894093}, "between": {"control": 0.011384149980985914, "treatment": 0.0010177397454435022}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 10 days before", "groups": [{"lift": {"low": 0.021646002191803716, "high": 0.1283539978081953, "value": 0.07499999999999951}, "mean": {"control": 15.6, "treatment": 16.769999999999992}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.12244082853629783, "high": -0.1025591714637036, "value": -0.11250000000000071}, "group": "paid", "breakdown": "tier", "explained": 1.0, "delta_without": 0.0010724917960625024}, {"lift": {"low": 0.41862413577771446, "high": 0.48137586422228457, "value": 0.4499999999999995}, "group": "free", "breakdown": "tier", "explained": 1.0, "delta_without": 0.00017858978216689358}], "break_even_epsilon": null}', NULL, '["The mean of sessions rose by 7.5%. Inequality among the experiment''s units fell (-0.0098).", "Exploratory: the group that best explains the change is tier = paid. Its mean fell by 11.3%, and without it the change in inequality is +0.0011.", "At no epsilon up to 3 does inequality cancel the gain in the mean."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-10', 'tripled', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.17435897435897418, "treatment": 0.2205128205128205}, "lift": {"low": 1.3205190352686336, "high": 1.6794809647313673, "value": 1.5000000000000004}, "mean": {"control": 15.6, "treatment": 39.00000000000001}, "delta": {"low": -0.002179991561213077, "high": 0.010155980349684022, "value": 0.003987994394235472}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.1294871794871795, 0.2641025641025642, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.10564102564102569, 0.2510256410256411, 0.4369230769230769, 0.6769230769230767, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154437249, "treatment": 0.015445286548672721}, "epsilons": [{"delta": {"low": -0.0010951941946526602, "high": 0.005103082725772323, "value": 0.0020039442655598316}, "epsilon": 0.1, "equivalent_lift": 1.494961340811187}, {"delta": {"low": -0.0021799915612130457, "high": 0.010155980349683102, "value": 0.003987994394235028}, "epsilon": 0.2, "equivalent_lift": 1.4899144610481057}, {"delta": {"low": -0.0032435665483634135, "high": 0.015145919004268177, "value": 0.005951176227952382}, "epsilon": 0.3, "equivalent_lift": 1.4848613889890911}, {"delta": {"low": -0.004274855595656296, "high": 0.020060015338922405, "value": 0.007892579871633054}, "epsilon": 0.4, "equivalent_lift": 1.4798041718371906}, {"delta": {"low": -0.005262769173519489, "high": 0.02488549566299654, "value": 0.009811363244738525}, "epsilon": 0.5, "equivalent_lift": 1.4747448713915896}, {"delta": {"low": -0.006196413857145585, "high": 0.02960992388356592, "value": 0.011706755013210168}, "epsilon": 0.6, "equivalent_lift": 1.469685559628699}, {"delta": {"low": -0.007065316173258538, "high": 0.03422142989270924, "value": 0.013578056859725351}, "epsilon": 0.7, "equivalent_lift": 1.4646283142151233}, {"delta": {"low": -0.007859639571219896, "high": 0.03870892969633884, "value": 0.015424645062559472}, "epsilon": 0.8, "equivalent_lift": 1.459575213975379}, {"delta": {"low": -0.008570386021134503, "high": 0.043062328754609615, "value": 0.017245971366737556}, "epsilon": 0.9, "equivalent_lift": 1.4545283343379438}, {"delta": {"low": -0.009189574433307614, "high": 0.04727270072339787, "value": 0.019041563145045126}, "epsilon": 1.0, "equivalent_lift": 1.4494897427831774}, {"delta": {"low": -0.010719693508110209, "high": 0.06596396024532837, "value": 0.02762213336860908}, "epsilon": 1.5, "equivalent_lift": 1.4244923464074508}, {"delta": {"low": -0.009504575676422218, "high": 0.08056306255521489, "value": 0.03552924343939634}, "epsilon": 2.0, "equivalent_lift": 1.4000000000000004}, {"delta": {"low": -0.0059303562186550154, "high": 0.09148126675412604, "value": 0.04277545526773552}, "epsilon": 2.5, "equivalent_lift": 1.3762368314427833}, {"delta": {"low": -0.0007789236983783282, "high": 0.09957262881270117, "value": 0.04939685255716142}, "epsilon": 3.0, "equivalent_lift": 1.3533936216582083}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": -0.002292412183054266, "high": 0.010059690986399646, "value": 0.0038836394016726894}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": 1.4001705714583772, "high": 1.5998294285416255, "value": 1.5000000000000013}, "mean": {"control": 10.399999999999999, "treatment": 26.00000000000001}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 1.4001705714583759, "high": 1.5998294285416241, "value": 1.5}, "mean": {"control": 20.800000000000004, "treatment": 52.00000000000001}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345133489, "treatment": 0.004061136567686807}, "between": {"control": 0.011384149980985914, "treatment": 0.011384149980985914}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 10 days before", "groups": [{"lift": {"low": 1.3205190352686336, "high": 1.6794809647313673, "value": 1.5000000000000004}, "mean": {"control": 15.6, "treatment": 39.00000000000001}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [], "break_even_epsilon": null}', NULL, '["The mean of sessions rose by 150.0%. Inequality among the experiment''s units did not clearly change (+0.0040).", "At no epsilon up to 3 does inequality cancel the gain in the mean."]', '["The audit flagged a site-wide increase, which also counts the units outside the experiment. This dive looks only at those inside it.", "Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-14', 'feed', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.17435897435897452, "treatment": 0.4437271062271072}, "lift": {"low": -0.1245199104540111, "high": 0.12451991045401088, "value": -0.00000000000000011102230246251565}, "mean": {"control": 21.84, "treatment": 21.839999999999996}, "delta": {"low": 0.06317383528665836, "high": 0.0913026611502304, "value": 0.07723824821844438}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.12948717948717953, 0.26410256410256416, 0.46153846153846145, 0.7256410256410256, 1.0], "treatment": [0.0, 0.013205128205128189, 0.05799908424908407, 0.2538507326007314, 0.609615384615384, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154437138, "treatment": 0.08869554037288152}, "epsilons": [{"delta": {"low": 0.030239890545445833, "high": 0.044451868775771466, "value": 0.03734587966060865}, "epsilon": 0.1, "equivalent_lift": -0.037560557536494975}, {"delta": {"low": 0.06317383528665851, "high": 0.09130266115023025, "value": 0.07723824821844438}, "epsilon": 0.2, "equivalent_lift": -0.0781334459355618}, {"delta": {"low": 0.09881921184873382, "high": 0.14026154954891773, "value": 0.11954038069882578}, "epsilon": 0.3, "equivalent_lift": -0.1216347998565662}, {"delta": {"low": 0.135940139514273, "high": 0.1920445931920902, "value": 0.1639923663531816}, "epsilon": 0.4, "equivalent_lift": -0.16785191685090917}, {"delta": {"low": 0.17439597779723903, "high": 0.24598294109650554, "value": 0.21018945944687228}, "epsilon": 0.5, "equivalent_lift": -0.21641689123312705}, {"delta": {"low": 0.21385508671191977, "high": 0.3012849223636267, "value": 0.25757000453777323}, "epsilon": 0.6, "equivalent_lift": -0.26678923528117415}, {"delta": {"low": 0.2537168795212909, "high": 0.357123606867315, "value": 0.30542024319430294}, "epsilon": 0.7, "equivalent_lift": -0.31825552024768133}, {"delta": {"low": 0.2933001507929293, "high": 0.41250517462674413, "value": 0.3529026627098367}, "epsilon": 0.8, "equivalent_lift": -0.3699537868055458}, {"delta": {"low": 0.3319001960152296, "high": 0.4663214700404369, "value": 0.39911083302783323}, "epsilon": 0.9, "equivalent_lift": -0.4209269278169515}, {"delta": {"low": 0.3688620449154073, "high": 0.5174313736353923, "value": 0.4431467092753998}, "epsilon": 1.0, "equivalent_lift": -0.4702020333055642}, {"delta": {"low": 0.5169077107770865, "high": 0.7022966318204851, "value": 0.6096021712987858}, "epsilon": 1.5, "equivalent_lift": -0.6665615427373841}, {"delta": {"low": 0.6078609289724665, "high": 0.7619492153418767, "value": 0.6849050721571716}, "epsilon": 2.0, "equivalent_lift": -0.7710888337101136}, {"delta": {"low": 0.6572260482193903, "high": 0.7614205001715715, "value": 0.7093232741954809}, "epsilon": 2.5, "equivalent_lift": -0.8209202721171682}, {"delta": {"low": 0.6780772854419379, "high": 0.7477544612267402, "value": 0.712915873334339}, "epsilon": 3.0, "equivalent_lift": -0.8463536346246054}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": 0.062449488301764305, "high": 0.09051726682236197, "value": 0.07648337756206314}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": -0.7708580125099908, "high": -0.7077134160614379, "value": -0.7392857142857143}, "mean": {"control": 14.559999999999999, "treatment": 3.7959999999999994}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 0.35080569805935014, "high": 0.3884800162263633, "value": 0.3696428571428567}, "mean": {"control": 29.120000000000005, "treatment": 39.88399999999999}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345122387, "treatment": 0.0054134270720882505}, "between": {"control": 0.011384149980985914, "treatment": 0.08328211330079327}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 14 days before", "groups": [{"lift": {"low": -0.1245199104540111, "high": 0.12451991045401088, "value": -0.00000000000000011102230246251565}, "mean": {"control": 21.84, "treatment": 21.839999999999996}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.7708580125099908, "high": -0.7077134160614379, "value": -0.7392857142857143}, "group": "free", "breakdown": "tier", "explained": 0.9955405216843599, "delta_without": 0.0003444422930681812}, {"lift": {"low": 0.35080569805935014, "high": 0.3884800162263633, "value": 0.3696428571428567}, "group": "paid", "breakdown": "tier", "explained": 0.4601606415172821, "delta_without": 0.04169624636857394}], "break_even_epsilon": null}', NULL, '["The mean of sessions did not clearly change (-0.0%). Inequality among the experiment''s units rose (+0.0772).", "Exploratory: the group that best explains the change is tier = free. Its mean fell by 73.9%, and without it the change in inequality is +0.0003."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-14', 'pending', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.1743589743589744, "treatment": 0.4437271062271061}, "lift": {"low": -0.12451991045401042, "high": 0.12451991045401176, "value": 0.0000000000000006661338147750939}, "mean": {"control": 21.83999999999997, "treatment": 21.839999999999986}, "delta": {"low": 0.06317383528665885, "high": 0.09130266115023103, "value": 0.07723824821844494}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.12948717948717953, 0.26410256410256416, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.01320512820512822, 0.057999084249084294, 0.2538507326007326, 0.6096153846153847, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154435805, "treatment": 0.08869554037288074}, "epsilons": [{"delta": {"low": 0.030239890545445833, "high": 0.044451868775771466, "value": 0.03734587966060865}, "epsilon": 0.1, "equivalent_lift": -0.03756055753649547}, {"delta": {"low": 0.06317383528665851, "high": 0.09130266115023025, "value": 0.07723824821844438}, "epsilon": 0.2, "equivalent_lift": -0.07813344593556125}, {"delta": {"low": 0.09881921184873382, "high": 0.14026154954891773, "value": 0.11954038069882578}, "epsilon": 0.3, "equivalent_lift": -0.12163479985656608}, {"delta": {"low": 0.135940139514273, "high": 0.1920445931920902, "value": 0.1639923663531816}, "epsilon": 0.4, "equivalent_lift": -0.1678519168509097}, {"delta": {"low": 0.17439597779723903, "high": 0.24598294109650554, "value": 0.21018945944687228}, "epsilon": 0.5, "equivalent_lift": -0.21641689123312646}, {"delta": {"low": 0.21385508671191977, "high": 0.3012849223636267, "value": 0.25757000453777323}, "epsilon": 0.6, "equivalent_lift": -0.2667892352811737}, {"delta": {"low": 0.2537168795212909, "high": 0.357123606867315, "value": 0.30542024319430294}, "epsilon": 0.7, "equivalent_lift": -0.3182555202476825}, {"delta": {"low": 0.2933001507929293, "high": 0.41250517462674413, "value": 0.3529026627098367}, "epsilon": 0.8, "equivalent_lift": -0.36995378680554464}, {"delta": {"low": 0.3319001960152296, "high": 0.4663214700404369, "value": 0.39911083302783323}, "epsilon": 0.9, "equivalent_lift": -0.4209269278169508}, {"delta": {"low": 0.3688620449154073, "high": 0.5174313736353923, "value": 0.4431467092753998}, "epsilon": 1.0, "equivalent_lift": -0.470202033305564}, {"delta": {"low": 0.5169077107770865, "high": 0.7022966318204851, "value": 0.6096021712987858}, "epsilon": 1.5, "equivalent_lift": -0.6665615427373841}, {"delta": {"low": 0.6078609289724665, "high": 0.7619492153418767, "value": 0.6849050721571716}, "epsilon": 2.0, "equivalent_lift": -0.7710888337101137}, {"delta": {"low": 0.6572260482193903, "high": 0.7614205001715715, "value": 0.7093232741954809}, "epsilon": 2.5, "equivalent_lift": -0.8209202721171682}, {"delta": {"low": 0.6780772854419379, "high": 0.7477544612267402, "value": 0.712915873334339}, "epsilon": 3.0, "equivalent_lift": -0.8463536346246054}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": 0.06245076990641308, "high": 0.09051979376743524, "value": 0.07648528183692416}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": -0.7708580125099904, "high": -0.7077134160614373, "value": -0.7392857142857139}, "mean": {"control": 14.559999999999977, "treatment": 3.7960000000000003}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 0.3508056980593517, "high": 0.3884800162263635, "value": 0.3696428571428576}, "mean": {"control": 29.11999999999997, "treatment": 39.88399999999997}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.0000731421734498916, "treatment": 0.005413427072087251}, "between": {"control": 0.011384149980985914, "treatment": 0.08328211330079349}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 14 days before", "groups": [{"lift": {"low": -0.12451991045401034, "high": 0.12451991045401167, "value": 0.0000000000000006661338147750939}, "mean": {"control": 21.83999999999997, "treatment": 21.839999999999986}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.7708580125099904, "high": -0.7077134160614373, "value": -0.7392857142857139}, "group": "free", "breakdown": "tier", "explained": 0.9955405216843642, "delta_without": 0.0003444422930678481}, {"lift": {"low": 0.3508056980593517, "high": 0.3884800162263635, "value": 0.3696428571428576}, "group": "paid", "breakdown": "tier", "explained": 0.4601606415172659, "delta_without": 0.041696246368575496}], "break_even_epsilon": null}', NULL, '["The mean of sessions did not clearly change (+0.0%). Inequality among the experiment''s units rose (+0.0772).", "Exploratory: the group that best explains the change is tier = free. Its mean fell by 73.9%, and without it the change in inequality is +0.0003."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-14', 'tips', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.1743589743589744, "treatment": 0.05654480832698405}, "lift": {"low": 0.029790812068458766, "high": 0.13449490221725893, "value": 0.08214285714285885}, "mean": {"control": 21.839999999999968, "treatment": 23.634000000000004}, "delta": {"low": -0.011762307959590136, "high": -0.009131333350977898, "value": -0.010446820655284017}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.12948717948717953, 0.26410256410256416, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.16909537107556913, 0.3584327663535585, 0.5615553863078615, 0.7751967504442752, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154435916, "treatment": 0.0010104714991518993}, "epsilons": [{"delta": {"low": -0.00586998291860506, "high": -0.004552249607278308, "value": -0.005211116262941684}, "epsilon": 0.1, "equivalent_lift": 0.08781444542426385}, {"delta": {"low": -0.011762307959587345, "high": -0.00913133335098402, "value": -0.010446820655285682}, "epsilon": 0.2, "equivalent_lift": 0.09357883483228659}, {"delta": {"low": -0.017669731992165247, "high": -0.013731696408772823, "value": -0.015700714200469035}, "epsilon": 0.3, "equivalent_lift": 0.09943095513950849}, {"delta": {"low": -0.02358481631948229, "high": -0.018347631580104322, "value": -0.020966223949793306}, "epsilon": 0.4, "equivalent_lift": 0.10536527792811848}, {"delta": {"low": -0.029499968203700076, "high": -0.022973313737469882, "value": -0.02623664097058498}, "epsilon": 0.5, "equivalent_lift": 0.11137583451631441}, {"delta": {"low": -0.0354074851502737, "high": -0.027602836302774936, "value": -0.03150516072652432}, "epsilon": 0.6, "equivalent_lift": 0.11745623921425802}, {"delta": {"low": -0.04129960138966364, "high": -0.03223024922139746, "value": -0.03676492530553055}, "epsilon": 0.7, "equivalent_lift": 0.12359971780432714}, {"delta": {"low": -0.0471685359316529, "high": -0.03684959785670364, "value": -0.04200906689417827}, "epsilon": 0.8, "equivalent_lift": 0.12979914102410578}, {"delta": {"low": -0.05300654151899005, "high": -0.04145496219339277, "value": -0.04723075185619141}, "epsilon": 0.9, "equivalent_lift": 0.13604706271443262}, {"delta": {"low": -0.058805953776221595, "high": -0.046040495719535016, "value": -0.052423224747878305}, "epsilon": 1.0, "equivalent_lift": 0.14233576218298535}, {"delta": {"low": -0.08696766260480181, "high": -0.06847584661149465, "value": -0.07772175460814823}, "epsilon": 1.5, "equivalent_lift": 0.17410751126944574}, {"delta": {"low": -0.11314198886000608, "high": -0.08964092524876928, "value": -0.10139145705438768}, "epsilon": 2.0, "equivalent_lift": 0.20566931636945596}, {"delta": {"low": -0.13670966644676003, "high": -0.1090679637672351, "value": -0.12288881510699756}, "epsilon": 2.5, "equivalent_lift": 0.23604820977139274}, {"delta": {"low": -0.15733124726772613, "high": -0.1264895321794131, "value": -0.14191038972356962}, "epsilon": 3.0, "equivalent_lift": 0.26445364545235184}], "influence": {"arm": "control", "drives": false, "extreme": "lowest", "delta_without": {"low": -0.01172783707323612, "high": -0.009094689145268325, "value": -0.010411263109252222}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": 0.46902534973279875, "high": 0.5166889359814923, "value": 0.49285714285714555}, "mean": {"control": 14.55999999999998, "treatment": 21.736000000000008}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": -0.13165628090610665, "high": -0.11477229052246167, "value": -0.12321428571428417}, "mean": {"control": 29.11999999999996, "treatment": 25.532000000000007}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345011365, "treatment": 0.00036465750353908977}, "between": {"control": 0.011384149980985803, "treatment": 0.0006458139956128095}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 14 days before", "groups": [{"lift": {"low": 0.029790812068458947, "high": 0.13449490221725918, "value": 0.08214285714285907}, "mean": {"control": 21.839999999999968, "treatment": 23.634000000000007}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.13165628090610665, "high": -0.11477229052246167, "value": -0.12321428571428417}, "group": "paid", "breakdown": "tier", "explained": 1.0, "delta_without": 0.000515618419690167}, {"lift": {"low": 0.46902534973279875, "high": 0.5166889359814923, "value": 0.49285714285714555}, "group": "free", "breakdown": "tier", "explained": 1.0, "delta_without": 0.00009334102103375486}], "break_even_epsilon": null}', NULL, '["The mean of sessions rose by 8.2%. Inequality among the experiment''s units fell (-0.0104).", "Exploratory: the group that best explains the change is tier = paid. Its mean fell by 12.3%, and without it the change in inequality is +0.0005.", "At no epsilon up to 3 does inequality cancel the gain in the mean."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-14', 'tripled', '(all)', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.1743589743589744, "treatment": 0.20429660429660412}, "lift": {"low": 1.4618672931264984, "high": 1.823846992587797, "value": 1.6428571428571477}, "mean": {"control": 21.83999999999997, "treatment": 57.72000000000003}, "delta": {"low": -0.004091502413383923, "high": 0.007715918012536198, "value": 0.0018122077995761376}, "top_1": null, "units": {"control": 200, "treatment": 200}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0], "control": [0.0, 0.12948717948717953, 0.26410256410256416, 0.46153846153846173, 0.7256410256410257, 1.0], "treatment": [0.0, 0.11420651420651423, 0.2554747054747055, 0.4453222453222453, 0.6943866943866945, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154436138, "treatment": 0.013269499954012276}, "epsilons": [{"delta": {"low": -0.0020499080929302924, "high": 0.003871970414892096, "value": 0.0009110311609809019}, "epsilon": 0.1, "equivalent_lift": 1.640435577154372}, {"delta": {"low": -0.004091502413387596, "high": 0.007715918012536319, "value": 0.0018122077995743613}, "epsilon": 0.2, "equivalent_lift": 1.6380122269122521}, {"delta": {"low": -0.0061142059406237344, "high": 0.011520803494541215, "value": 0.00270329877695874}, "epsilon": 0.3, "equivalent_lift": 1.635587535633611}, {"delta": {"low": -0.008106742555815016, "high": 0.015274943087485681, "value": 0.0035841002658353327}, "epsilon": 0.4, "equivalent_lift": 1.6331619486809803}, {"delta": {"low": -0.01005734671612525, "high": 0.018966219939949305, "value": 0.004454436611912027}, "epsilon": 0.5, "equivalent_lift": 1.6307359128445262}, {"delta": {"low": -0.011954007258768152, "high": 0.022582329153168258, "value": 0.005314160947200053}, "epsilon": 0.6, "equivalent_lift": 1.6283098759059609}, {"delta": {"low": -0.013784735927679686, "high": 0.026111047011355897, "value": 0.006163155541838106}, "epsilon": 0.7, "equivalent_lift": 1.625884286199433}, {"delta": {"low": -0.015537849171009092, "high": 0.02954051294282223, "value": 0.00700133188590657}, "epsilon": 0.8, "equivalent_lift": 1.6234595921704629}, {"delta": {"low": -0.017202250469005545, "high": 0.0328595114651012, "value": 0.007828630498047828}, "epsilon": 0.9, "equivalent_lift": 1.6210362419338689}, {"delta": {"low": -0.018767700067041787, "high": 0.03605774099317141, "value": 0.008645020463064812}, "epsilon": 1.0, "equivalent_lift": 1.6186146828319081}, {"delta": {"low": -0.02483974135543949, "high": 0.049968034120136014, "value": 0.012564146382348262}, "epsilon": 1.5, "equivalent_lift": 1.60654930191319}, {"delta": {"low": -0.02769929688847292, "high": 0.06014016927652585, "value": 0.016220436194026466}, "epsilon": 2.0, "equivalent_lift": 1.5945945945945963}, {"delta": {"low": -0.02767043075649691, "high": 0.0669387384970083, "value": 0.01963415387025569}, "epsilon": 2.5, "equivalent_lift": 1.5828030447772359}, {"delta": {"low": -0.025608618197866903, "high": 0.071271060842706, "value": 0.022831221322419548}, "epsilon": 3.0, "equivalent_lift": 1.5712236032267852}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": -0.004181101040181639, "high": 0.0076436834695184745, "value": 0.0017312912146684178}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": 1.5700535821035164, "high": 1.715660703610778, "value": 1.6428571428571472}, "mean": {"control": 14.559999999999983, "treatment": 38.48000000000002}, "name": "free", "share": 0.5, "units": {"control": 100, "treatment": 100}}, {"lift": {"low": 1.5700535821035164, "high": 1.715660703610778, "value": 1.6428571428571472}, "mean": {"control": 29.119999999999965, "treatment": 76.96000000000004}, "name": "paid", "share": 0.5, "units": {"control": 100, "treatment": 100}}], "within": {"control": 0.00007314217345022467, "treatment": 0.0018853499730264733}, "between": {"control": 0.011384149980985914, "treatment": 0.011384149980985803}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 14 days before", "groups": [{"lift": {"low": 1.4618672931264987, "high": 1.8238469925877967, "value": 1.6428571428571477}, "mean": {"control": 21.83999999999997, "treatment": 57.72000000000003}, "name": "none", "share": 1.0, "units": {"control": 200, "treatment": 200}}], "within": null, "between": null}], "explanations": [], "break_even_epsilon": null}', NULL, '["The mean of sessions rose by 164.3%. Inequality among the experiment''s units did not clearly change (+0.0018).", "At no epsilon up to 3 does inequality cancel the gain in the mean."]', '["The audit flagged a site-wide increase, which also counts the units outside the experiment. This dive looks only at those inside it.", "Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]'),
	('2026-03-14', 'feed', 'web', 'treatment', 'sessions', 0.2, '{"gini": {"control": 0.1743589743589744, "treatment": 0.4437271062271061}, "lift": {"low": -0.17609774614954543, "high": 0.17609774614954588, "value": 0.0000000000000002220446049250313}, "mean": {"control": 21.839999999999996, "treatment": 21.84}, "delta": {"low": 0.05734816470349812, "high": 0.09712833173339153, "value": 0.07723824821844483}, "top_1": null, "units": {"control": 100, "treatment": 100}, "zeros": {"control": 0.0, "treatment": 0.0}, "lorenz": {"units": [0.0, 0.5, 1.0], "control": [0.0, 0.33333333333333354, 1.0], "treatment": [0.0, 0.08690476190476211, 1.0]}, "top_10": null, "deciles": [], "atkinson": {"control": 0.011457292154436582, "treatment": 0.08869554037288141}, "epsilons": [{"delta": {"low": 0.0272964934798698, "high": 0.0473952658413475, "value": 0.03734587966060865}, "epsilon": 0.1, "equivalent_lift": -0.03756055753649547}, {"delta": {"low": 0.057348164703497254, "high": 0.09712833173339151, "value": 0.07723824821844438}, "epsilon": 0.2, "equivalent_lift": -0.07813344593556125}, {"delta": {"low": 0.09023622268280283, "high": 0.1488445387148487, "value": 0.11954038069882578}, "epsilon": 0.3, "equivalent_lift": -0.12163479985656608}, {"delta": {"low": 0.12432052670283052, "high": 0.2036642060035327, "value": 0.1639923663531816}, "epsilon": 0.4, "equivalent_lift": -0.1678519168509097}, {"delta": {"low": 0.15956983225340843, "high": 0.26080908664033614, "value": 0.21018945944687228}, "epsilon": 0.5, "equivalent_lift": -0.21641689123312646}, {"delta": {"low": 0.1957477748704259, "high": 0.31939223420512053, "value": 0.25757000453777323}, "epsilon": 0.6, "equivalent_lift": -0.2667892352811737}, {"delta": {"low": 0.23230064506762094, "high": 0.37853984132098495, "value": 0.30542024319430294}, "epsilon": 0.7, "equivalent_lift": -0.3182555202476825}, {"delta": {"low": 0.26861198200544223, "high": 0.4371933434142312, "value": 0.3529026627098367}, "epsilon": 0.8, "equivalent_lift": -0.36995378680554464}, {"delta": {"low": 0.304060638628874, "high": 0.49416102742679247, "value": 0.39911083302783323}, "epsilon": 0.9, "equivalent_lift": -0.4209269278169508}, {"delta": {"low": 0.33809232946116513, "high": 0.5482010890896344, "value": 0.4431467092753998}, "epsilon": 1.0, "equivalent_lift": -0.470202033305564}, {"delta": {"low": 0.47851240807214124, "high": 0.7406919345254304, "value": 0.6096021712987858}, "epsilon": 1.5, "equivalent_lift": -0.6665615427373841}, {"delta": {"low": 0.5759481999639469, "high": 0.7938619443503963, "value": 0.6849050721571716}, "epsilon": 2.0, "equivalent_lift": -0.7710888337101137}, {"delta": {"low": 0.6356466706580777, "high": 0.7829998777328842, "value": 0.7093232741954809}, "epsilon": 2.5, "equivalent_lift": -0.8209202721171682}, {"delta": {"low": 0.6636466698429782, "high": 0.7621850768256999, "value": 0.712915873334339}, "epsilon": 3.0, "equivalent_lift": -0.8463536346246054}], "influence": {"arm": "treatment", "drives": false, "extreme": "lowest", "delta_without": {"low": 0.05592273011436083, "high": 0.09552976075908298, "value": 0.0757262454367219}}, "breakdowns": [{"kind": "attribute", "note": null, "title": "tier", "groups": [{"lift": {"low": -0.783935686629774, "high": -0.6946357419416544, "value": -0.7392857142857142}, "mean": {"control": 14.559999999999995, "treatment": 3.796}, "name": "free", "share": 0.5, "units": {"control": 50, "treatment": 50}}, {"lift": {"low": 0.34300309129038187, "high": 0.3962826229953329, "value": 0.3696428571428574}, "mean": {"control": 29.119999999999997, "treatment": 39.884}, "name": "paid", "share": 0.5, "units": {"control": 50, "treatment": 50}}], "within": {"control": 0.00007314217345066876, "treatment": 0.0054134270720881394}, "between": {"control": 0.011384149980985914, "treatment": 0.08328211330079327}}, {"kind": "before", "note": "No unit has any activity in these days.", "title": "sessions in the 14 days before", "groups": [{"lift": {"low": -0.17609774614954546, "high": 0.1760977461495459, "value": 0.0000000000000002220446049250313}, "mean": {"control": 21.839999999999996, "treatment": 21.84}, "name": "none", "share": 1.0, "units": {"control": 100, "treatment": 100}}], "within": null, "between": null}], "explanations": [{"lift": {"low": -0.783935686629774, "high": -0.6946357419416544, "value": -0.7392857142857142}, "group": "free", "breakdown": "tier", "explained": 0.9955405216843585, "delta_without": 0.0003444422930682922}, {"lift": {"low": 0.34300309129038187, "high": 0.3962826229953329, "value": 0.3696428571428574}, "group": "paid", "breakdown": "tier", "explained": 0.46016064151727665, "delta_without": 0.04169624636857461}], "break_even_epsilon": null}', NULL, '["The mean of sessions did not clearly change (+0.0%). Inequality among the experiment''s units rose (+0.0772).", "Exploratory: the group that best explains the change is tier = free. Its mean fell by 73.9%, and without it the change in inequality is +0.0003."]', '["Not shown, for having under 30 units in an arm: the top 1%, the top 10% and the deciles."]');
INSERT INTO ineq.fairness_results VALUES
	('2026-03-10', 'coupons', 'control', 'tier', 'CEOA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0),
	('2026-03-10', 'coupons', 'control', 'tier', 'CEOA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 1),
	('2026-03-10', 'coupons', 'control', 'tier', 'FNR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 2),
	('2026-03-10', 'coupons', 'control', 'tier', 'FNR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 3),
	('2026-03-10', 'coupons', 'control', 'tier', 'CEOD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 4),
	('2026-03-10', 'coupons', 'control', 'tier', 'FPR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 5),
	('2026-03-10', 'coupons', 'control', 'tier', 'FPR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 6),
	('2026-03-10', 'coupons', 'control', 'tier', 'FPRD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 7),
	('2026-03-10', 'coupons', 'control', 'tier', 'CDMA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 8),
	('2026-03-10', 'coupons', 'control', 'tier', 'CDMA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 9),
	('2026-03-10', 'coupons', 'control', 'tier', 'CDMD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 10),
	('2026-03-10', 'coupons', 'control', 'tier', 'EDPA', 'free', 1, 0.9999999999999988, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 11),
	('2026-03-10', 'coupons', 'control', 'tier', 'EDPA', 'paid', 1, 0.9999999999999986, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 12),
	('2026-03-10', 'coupons', 'control', 'tier', 'EDPD_raw', NULL, 0, 0, 1.3334010786371956e-15, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 13),
	('2026-03-10', 'coupons', 'control', 'tier', 'EDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'intensity', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 14),
	('2026-03-10', 'coupons', 'control', 'tier', 'DPJS_intensity', NULL, 0, 0, 0, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 15),
	('2026-03-10', 'coupons', 'control', 'tier', 'FDPA', 'free', 1, 0.9999999999999987, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 16),
	('2026-03-10', 'coupons', 'control', 'tier', 'FDPA', 'paid', 1, 0.9999999999999988, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 17),
	('2026-03-10', 'coupons', 'control', 'tier', 'FDPD_raw', NULL, 0, 0, 1.3840901587318916e-15, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 18),
	('2026-03-10', 'coupons', 'control', 'tier', 'FDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'frequency', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 19),
	('2026-03-10', 'coupons', 'control', 'tier', 'DPJS_frequency', NULL, 0, 0, 0, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 20),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CEOA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 21),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CEOA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 22),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FNR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 23),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FNR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 24),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CEOD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 25),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FPR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 26),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FPR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 27),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FPRD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 28),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CDMA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 29),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CDMA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 30),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'CDMD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 31),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'EDPA', 'free', 1, 0.9999999999999979, 1.0000000000000022, 'not_audited', 'Under 30 units, so it stays out of the summaries.', 'intensity', 20, true, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 32),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'EDPA', 'paid', 1, 0.9999999999999994, 1.0000000000000004, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, 1, 1, 0, -1.4432899320127035e-15, 1.4460654895742512e-15, NULL, NULL, NULL, NULL, NULL, false, NULL, 33),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'EDPD_raw', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'Left out, with a denominator under 30: 1 group.', 34),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'EDPD', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 35),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'DPJS_intensity', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'Left out, with a denominator under 30: 1 group.', 36),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FDPA', 'free', 0.33333333333333337, 0.23449276401446847, 0.450392999808203, 'disparity', 'By tier, ''free'' stands apart: its units got 0.2 offers on average, against 1 in the other groups.', 'frequency', 100, false, 1, 1, -0.6666666666666666, -0.7655072359855315, -0.5496070001917972, 1.981445783280558e-34, 4.279922891886006e-31, 1.776482498426749e-33, NULL, NULL, false, NULL, 37),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FDPA', 'paid', 1.6666666666666667, 1.5496070001917968, 1.7655072359855313, 'disparity', 'By tier, ''paid'' stands apart: its units got 1 offers on average, against 0.2 in the other groups.', 'frequency', 100, false, 1, 1, 0.6666666666666667, 0.5496070001917971, 0.7655072359855313, 1.981445783280558e-34, 4.279922891886006e-31, 1.776482498426749e-33, NULL, NULL, false, NULL, 38),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FDPD_raw', NULL, 0.666666666667, 0.5503152831150139, 0.7682567518522829, 'disparity', 'By tier, ''free'' is served worst: its units got 0.2 offers on average, against 1 in the other groups. The gap of ''free'' is wider than in control: 0.2 against 1, where control has 1 against 1.', 'frequency', 200, false, 0.04688624381476225, 0, 0.666666666667, 0.5503152831150139, 0.7682567518522829, 1.981445783280558e-34, 4.279922891886006e-31, 1.776482498426749e-33, 2.5581347977345193e-30, 'free', true, NULL, 39),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'FDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'frequency', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 40),
	('2026-03-10', 'coupons', 'treatment', 'tier', 'DPJS_frequency', NULL, 0.60998654701099, 0.51876927146433, 0.7024489011255338, 'disparity', 'By tier, ''free'' is served worst: 80.0% of its units got 0 offers, against 0.0% in the other groups. The gap of ''free'' is wider than in control: 80.0% against 0.0%, where control has 0.0% against 0.0%.', 'frequency', 200, false, 0.0039505292765718404, 0, 0.60998654701099, 0.51876927146433, 0.7024489011255338, 1.981445783280558e-34, 4.279922891886006e-31, 1.820585587614582e-32, 1.966232434623749e-29, 'free', true, NULL, 41),
	('2026-03-14', 'coupons', 'control', 'tier', 'CEOA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0),
	('2026-03-14', 'coupons', 'control', 'tier', 'CEOA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 1),
	('2026-03-14', 'coupons', 'control', 'tier', 'FNR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 2),
	('2026-03-14', 'coupons', 'control', 'tier', 'FNR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 3),
	('2026-03-14', 'coupons', 'control', 'tier', 'CEOD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 4),
	('2026-03-14', 'coupons', 'control', 'tier', 'FPR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 5),
	('2026-03-14', 'coupons', 'control', 'tier', 'FPR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 6),
	('2026-03-14', 'coupons', 'control', 'tier', 'FPRD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 7),
	('2026-03-14', 'coupons', 'control', 'tier', 'CDMA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 8),
	('2026-03-14', 'coupons', 'control', 'tier', 'CDMA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 9),
	('2026-03-14', 'coupons', 'control', 'tier', 'CDMD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 10),
	('2026-03-14', 'coupons', 'control', 'tier', 'EDPA', 'free', 1, 0.9999999999999988, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 11),
	('2026-03-14', 'coupons', 'control', 'tier', 'EDPA', 'paid', 1, 0.9999999999999986, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 12),
	('2026-03-14', 'coupons', 'control', 'tier', 'EDPD_raw', NULL, 0, 0, 1.3334010786371956e-15, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 13),
	('2026-03-14', 'coupons', 'control', 'tier', 'EDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'intensity', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 14),
	('2026-03-14', 'coupons', 'control', 'tier', 'DPJS_intensity', NULL, 0, 0, 0, 'no_evidence', 'Nothing varies, so there is no p-value.', 'intensity', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 15),
	('2026-03-14', 'coupons', 'control', 'tier', 'FDPA', 'free', 1, 0.9999999999999987, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 16),
	('2026-03-14', 'coupons', 'control', 'tier', 'FDPA', 'paid', 1, 0.9999999999999988, 1.0000000000000013, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 100, false, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 17),
	('2026-03-14', 'coupons', 'control', 'tier', 'FDPD_raw', NULL, 0, 0, 1.3840901587318916e-15, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 18),
	('2026-03-14', 'coupons', 'control', 'tier', 'FDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'frequency', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 19),
	('2026-03-14', 'coupons', 'control', 'tier', 'DPJS_frequency', NULL, 0, 0, 0, 'no_evidence', 'Nothing varies, so there is no p-value.', 'frequency', 200, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 20),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CEOA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 21),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CEOA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 22),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FNR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 23),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FNR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 24),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CEOD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 25),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FPR', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 26),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FPR', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 27),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FPRD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 28),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CDMA', 'free', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 29),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CDMA', 'paid', NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 30),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'CDMD', NULL, NULL, NULL, NULL, 'not_audited', 'The coverage indices need the `labels` source.', 'coverage', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 31),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'EDPA', 'free', 1, 0.9999999999999979, 1.0000000000000022, 'not_audited', 'Under 30 units, so it stays out of the summaries.', 'intensity', 20, true, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 32),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'EDPA', 'paid', 1, 0.9999999999999994, 1.0000000000000004, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, 1, 1, 0, -1.4432899320127035e-15, 1.4460654895742512e-15, NULL, NULL, NULL, NULL, NULL, false, NULL, 33),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'EDPD_raw', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'Left out, with a denominator under 30: 1 group.', 34),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'EDPD', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 35),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'DPJS_intensity', NULL, NULL, NULL, NULL, 'not_audited', 'Fewer than two groups have the 30 units that this index needs.', 'intensity', 100, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'Left out, with a denominator under 30: 1 group.', 36),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FDPA', 'free', 0.33333333333333337, 0.23449276401446847, 0.450392999808203, 'disparity', 'By tier, ''free'' stands apart: its units got 0.2 offers on average, against 1 in the other groups.', 'frequency', 100, false, 1, 1, -0.6666666666666666, -0.7655072359855315, -0.5496070001917972, 1.981445783280558e-34, 9.273166265753013e-31, 1.776482498426749e-33, NULL, NULL, false, NULL, 37),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FDPA', 'paid', 1.6666666666666667, 1.5496070001917968, 1.7655072359855313, 'disparity', 'By tier, ''paid'' stands apart: its units got 1 offers on average, against 0.2 in the other groups.', 'frequency', 100, false, 1, 1, 0.6666666666666667, 0.5496070001917971, 0.7655072359855313, 1.981445783280558e-34, 9.273166265753013e-31, 1.776482498426749e-33, NULL, NULL, false, NULL, 38),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FDPD_raw', NULL, 0.666666666667, 0.5503152831150139, 0.7682567518522829, 'disparity', 'By tier, ''free'' is served worst: its units got 0.2 offers on average, against 1 in the other groups. The gap of ''free'' is wider than in control: 0.2 against 1, where control has 1 against 1.', 'frequency', 200, false, 0.04688624381476225, 0, 0.666666666667, 0.5503152831150139, 0.7682567518522829, 1.981445783280558e-34, 9.273166265753013e-31, 1.776482498426749e-33, 5.542625395091458e-30, 'free', true, NULL, 39),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'FDPD', NULL, NULL, NULL, NULL, 'not_audited', 'It ranks attributes, and needs two whose spreads differ.', 'frequency', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 40),
	('2026-03-14', 'coupons', 'treatment', 'tier', 'DPJS_frequency', NULL, 0.60998654701099, 0.51876927146433, 0.7024489011255338, 'disparity', 'By tier, ''free'' is served worst: 80.0% of its units got 0 offers, against 0.0% in the other groups. The gap of ''free'' is wider than in control: 80.0% against 0.0%, where control has 0.0% against 0.0%.', 'frequency', 200, false, 0.0039505292765718404, 0, 0.60998654701099, 0.51876927146433, 0.7024489011255338, 1.981445783280558e-34, 9.273166265753013e-31, 1.820585587614582e-32, 4.260170275018123e-29, 'free', true, NULL, 41);
INSERT INTO ineq.headlines VALUES
	('coupons', '2026-03-01', '2026-03-14', true, 'coupons@example.com', 'About coupons', false, 'disparity', '(all)', 'treatment', 'sessions', 0.2, 6.661338147750939e-16, 6.661338147750939e-16, 'no_evidence', 1.1102230246251565e-16, 'no_evidence', false, 'no_evidence', false, 1.1102230246251565e-16, DEFAULT),
	('feed', '2026-03-01', '2026-03-14', true, 'feed@example.com', 'About feed', false, 'increase', '(all)', 'treatment', 'sessions', 0.2, 6.661338147750939e-16, 0.0772382482184455, 'increase', 0.012146080357099742, 'increase', true, 'increase', false, 0.012146080357099742, DEFAULT),
	('lopsided', '2026-03-01', '2026-03-14', true, 'lopsided@example.com', 'About lopsided', false, 'data_quality', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT),
	('pending', '2026-03-01', '2026-03-14', true, 'pending@example.com', 'About pending', false, 'increase', '(all)', 'treatment', 'sessions', 0.2, 1.3322676295501878e-15, 0.07723824821844727, 'increase', 0.012146080357099964, 'increase', true, 'increase', false, 0.012146080357099964, DEFAULT),
	('tips', '2026-03-01', '2026-03-14', true, 'tips@example.com', 'About tips', false, 'decrease', '(all)', 'treatment', 'sessions', 0.2, 0.08214285714285796, -0.01044682065528535, 'decrease', -0.002216258868305676, 'decrease', false, 'decrease', false, -0.002216258868305676, DEFAULT),
	('tripled', '2026-03-01', '2026-03-14', true, 'tripled@example.com', 'About tripled', false, 'increase', '(all)', 'treatment', 'sessions', 0.2, 1.6428571428571481, 0.0018122077995758046, 'no_evidence', 0.01626071276881902, 'increase', false, 'increase', true, 0.01626071276881902, DEFAULT);
INSERT INTO ineq.impact_results VALUES
	('2026-03-10', 'coupons', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 15.599999999999998, 15.600000000000009, 0.011457292154437693, 0.011457292154437582, 1.1882619362021258e-07, 1.1882619361646557e-07, -1.1102230246251565e-16, 0.00048749603817536627, -0.0009554746774297922, 0.0009554746774295701, 0.9999999999998183, 1, 'no_evidence', NULL, 0, 0.000291792944405778, 1, 'no_evidence', NULL, 1, -0.0005719036619782231, 0.0005719036619782231, 0.03239854922872021, 0.03239854922872021, -0, 1.123090601765487e-16, 0, -1.1102230246251565e-16, 1, 1, 15.42126624239077, 15.421266242390782, 6.661338147750939e-16, -0.06557330061043518, 0.06557330061043651, 0.9999999999999837, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'feed', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 15.6, 15.600000000000001, 0.011457292154437027, 0.08128632072016018, 1.1882619361594515e-07, 4.5814176353651265e-05, 0.06982902856572315, 0.006777389065655535, 0.056545590087822735, 0.08311246704362357, 6.813119355911425e-25, 1.471633780876868e-21, 'increase', 'Driven by differences among the active units.', 0.011078619079677665, 0.0011315597399668973, 1.2359256055237289e-22, 'increase', NULL, 2.2246660899427126e-19, 0.008860802742987037, 0.013296435416368293, 0.0268560685422512, 0.037934687621928864, -0.011384358183359507, -0.07063835281118915, 0, 0.06982902856572315, 1, 1, 15.421266242390782, 14.331933396765503, 2.220446049250313e-16, -0.11996310103931969, 0.11996310103932013, 0.9999999999999986, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'feed', 'app', 'treatment', 'sessions', 0.2, 100, 100, 15.599999999999998, 15.600000000000005, 0.011457292154436916, 0.08128632072015995, 2.3765238723529036e-07, 9.162835270730696e-05, 0.06982902856572304, 0.009584675534129585, 0.05104340971532685, 0.08861464741611923, 3.2051048949586847e-13, 4.615351048723211e-10, 'increase', 'Driven by differences among the active units.', 0.005539312262970886, 0.0008001335654483272, 4.4222620559408e-12, 'increase', NULL, 3.18402868026397e-09, 0.003971079291870542, 0.007107545234071229, 0.02962810031194152, 0.035167412574912404, -0.005708442572122694, -0.07063835281118902, 0, 0.06982902856572304, 1, 1, 15.421266242390782, 14.331933396765509, 4.440892098500626e-16, -0.16965344447413974, 0.16965344447414063, 0.9999999999999958, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'feed', 'web', 'treatment', 'sessions', 0.2, 100, 100, 15.600000000000001, 15.599999999999998, 0.01145729215443736, 0.08128632072016018, 2.3765238723084948e-07, 9.162835270729809e-05, 0.06982902856572282, 0.00958467553412889, 0.05104340971532799, 0.08861464741611765, 3.2051048949466733e-13, 4.615351048723211e-10, 'increase', 'Driven by differences among the active units.', 0.005539312262970886, 0.0008001335654482582, 4.422262055922179e-12, 'increase', NULL, 3.18402868026397e-09, 0.0039710792918706776, 0.007107545234071094, 0.02962810031194152, 0.035167412574912404, -0.005708442572122694, -0.07063835281118883, 0, 0.06982902856572282, 1, 1, 15.421266242390779, 14.3319333967655, -2.220446049250313e-16, -0.16965344447414035, 0.1696534444741399, 0.9999999999999979, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'lopsided', '(all)', 'treatment', 'sessions', 0.2, 200, 80, 15.600000000000005, 15.600000000000003, 0.011457292154437138, 0.011457292154437249, 1.1882619362243302e-07, 2.97065484050358e-07, 1.1102230246251565e-16, 0.0006448966410773056, -0.0012639741902622618, 0.001263974190262484, 0.9999999999998627, NULL, 'not_audited', 'The sample_ratio check failed. The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.', 0, 0.00027020404782730295, 1, 'not_audited', 'The sample_ratio check failed. The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.', NULL, -0.0005295902022184521, 0.0005295902022184521, 0.03239854922872021, 0.03239854922872021, -0, -1.1230906017654864e-16, 0, 1.1102230246251565e-16, 1, 1, 15.421266242390786, 15.421266242390782, -1.1102230246251565e-16, -0.08674532303044656, 0.08674532303044634, 0.999999999999998, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'pending', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 15.599999999999998, 15.599999999999987, 0.01145729215443747, 0.08128632072015896, 1.1882619361833907e-07, 4.581417635365688e-05, 0.06982902856572148, 0.006777389065656126, 0.05654559008781991, 0.08311246704362306, 6.81311935599258e-25, 4.905445936314659e-22, 'increase', 'Driven by differences among the active units.', 0.011078619079677332, 0.0011315597399669571, 1.2359256055336468e-22, 'increase', NULL, 4.4493321799211294e-20, 0.008860802742986586, 0.013296435416368078, 0.02685606854225131, 0.03793468762192864, -0.011384358183359165, -0.0706383528111875, 0, 0.06982902856572148, 1, 1, 15.421266242390773, 14.331933396765509, -6.661338147750939e-16, -0.11996310103932059, 0.11996310103931926, 0.9999999999999911, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'tips', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 15.600000000000007, 16.77, 0.011457292154437693, 0.0016805322538324674, 1.1882619361577168e-07, 1.707801369880274e-08, -0.009776759900605225, 0.0006477506456840994, -0.011046327837108625, -0.008507191964101825, 1.7897562908145882e-51, 1.2886245293865039e-48, 'decrease', 'Driven by differences among the active units.', -0.002036609151653601, 0.00024010204671834253, 2.2085213286909646e-17, 'decrease', NULL, 7.950676783287475e-15, -0.002507200515835906, -0.0015660177874712963, 0.03341822255901694, 0.03138161340736334, 0.0021070220846139956, 0.009890073360525588, 0, -0.009776759900605225, 1, 1, 15.421266242390779, 16.74181747410323, 0.07499999999999951, 0.021646002191803716, 0.1283539978081953, 0.0033583729731342144, 0, NULL, 0.00013888888888888886),
	('2026-03-10', 'tripled', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 15.599999999999998, 39, 0.011457292154436916, 0.015445286548673498, 1.1882619361764518e-07, 8.667727798857689e-07, 0.0039879943942365825, 0.0031469894365926923, -0.002179991561213091, 0.010155980349686256, 0.20506908952067004, 1, 'no_evidence', NULL, 0.015073689665020651, 0.0015700203490524912, 7.920956462807096e-22, 'increase', NULL, 5.703088653221111e-19, 0.011996506325882764, 0.01815087300415854, 0.022859135248919915, 0.037932824913940566, -0.01542632204708844, -0.004034215580759323, 0, 0.0039879943942365825, 1, 1, 15.421266242390782, 38.39763382460173, 1.5000000000000004, 1.3205190352686338, 1.679480964731367, 8.00889869332679e-92, 0, NULL, 0.00013888888888888886),
	('2026-03-14', 'coupons', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 21.839999999999964, 21.83999999999998, 0.011457292154436582, 0.011457292154437249, 1.1882619361577168e-07, 1.1882619362208607e-07, 6.661338147750939e-16, 0.0004874960381765761, -0.0009554746774313864, 0.0009554746774327186, 0.9999999999989098, 1, 'no_evidence', NULL, 1.1102230246251565e-16, 0.00030912873998407904, 0.9999999999997135, 'no_evidence', NULL, 1, -0.0006058811969549308, 0.0006058811969551529, 0.034577220550213505, 0.034577220550213617, -1.1499863565037223e-16, -6.738543610592914e-16, 0, 6.661338147750939e-16, 1, 1, 21.58977273934707, 21.58977273934707, 6.661338147750939e-16, -0.06557330061043527, 0.0655733006104366, 0.9999999999999845, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'feed', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 21.839999999999982, 21.839999999999996, 0.01145729215443625, 0.08869554037288174, 1.188261936193799e-07, 5.137403637467871e-05, 0.0772382482184455, 0.007175852741542157, 0.06317383528665986, 0.09130266115023113, 5.111425830443024e-27, 2.3921472886473355e-23, 'increase', 'Driven by differences among the active units.', 0.012146080357099742, 0.0011829294552963415, 9.84258459618292e-25, 'increase', NULL, 3.8386079925113394e-21, 0.009827581228467329, 0.014464579485732156, 0.028500360078799414, 0.040646440435899156, -0.012502403354554948, -0.07813344593556208, 0, 0.0772382482184455, 1, 1, 21.589772739347094, 19.90288939825626, 6.661338147750939e-16, -0.12451991045401037, 0.1245199104540117, 0.9999999999999918, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'feed', 'app', 'treatment', 'sessions', 0.2, 100, 100, 21.839999999999982, 21.839999999999996, 0.01145729215443625, 0.08869554037288152, 2.3765238723910675e-07, 0.0001027480727493644, 0.07723824821844527, 0.010148188268681435, 0.057348164703497774, 0.09712833173339278, 2.7190291977761197e-14, 8.483371097040809e-11, 'increase', 'Driven by differences among the active units.', 0.006073043783331622, 0.0008364574395053066, 3.858511358207506e-13, 'increase', NULL, 6.019277718794934e-10, 0.00443361732730063, 0.007712470239362614, 0.031539743587315816, 0.03761278737064744, -0.006270823963212541, -0.07813344593556185, 0, 0.07723824821844527, 1, 1, 21.589772739347094, 19.902889398256264, 6.661338147750939e-16, -0.1760977461495451, 0.17609774614954643, 0.9999999999999942, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'feed', 'web', 'treatment', 'sessions', 0.2, 100, 100, 21.83999999999998, 21.84, 0.011457292154436138, 0.08869554037288219, 2.3765238723327808e-07, 0.00010274807274936377, 0.07723824821844605, 0.010148188268681118, 0.05734816470349917, 0.09712833173339293, 2.7190291977694895e-14, 8.483371097040809e-11, 'increase', 'Driven by differences among the active units.', 0.006073043783331844, 0.0008364574395053144, 3.85851135820188e-13, 'increase', NULL, 6.019277718794934e-10, 0.0044336173273008365, 0.0077124702393628515, 0.031539743587315594, 0.03761278737064744, -0.006270823963212769, -0.07813344593556264, 0, 0.07723824821844605, 1, 1, 21.589772739347094, 19.902889398256253, 8.881784197001252e-16, -0.1760977461495449, 0.17609774614954668, 0.9999999999999913, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'lopsided', '(all)', 'treatment', 'sessions', 0.2, 200, 80, 21.83999999999998, 21.839999999999986, 0.011457292154437249, 0.011457292154436471, 1.1882619362208607e-07, 2.9706548404923043e-07, -7.771561172376096e-16, 0.0006448966410761623, -0.0012639741902609092, 0.0012639741902593549, 0.9999999999990384, NULL, 'not_audited', 'The sample_ratio check failed. The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.', -2.220446049250313e-16, 0.0002862572191853811, 0.999999999999381, 'not_audited', 'The sample_ratio check failed. The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.', NULL, -0.0005610538399181572, 0.0005610538399177131, 0.034577220550213505, 0.03457722055021328, 2.2999727130074445e-16, 7.861634212358406e-16, 0, -7.771561172376096e-16, 1, 1, 21.58977273934707, 21.589772739347094, 2.220446049250313e-16, -0.08674532303044649, 0.08674532303044694, 0.9999999999999941, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'pending', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 21.83999999999997, 21.84, 0.011457292154435361, 0.08869554037288263, 1.1882619361920644e-07, 5.137403637468726e-05, 0.07723824821844727, 0.00717585274154274, 0.06317383528666048, 0.09130266115023405, 5.1114258304777834e-27, 7.973824295545344e-24, 'increase', 'Driven by differences among the active units.', 0.012146080357099964, 0.001182929455296347, 9.842584596168591e-25, 'increase', NULL, 7.677215985011503e-22, 0.00982758122846754, 0.014464579485732388, 0.028500360078799414, 0.04064644043589938, -0.012502403354555176, -0.0781334459355638, 0, 0.07723824821844727, 1, 1, 21.589772739347104, 19.902889398256242, 1.3322676295501878e-15, -0.12451991045400984, 0.1245199104540125, 0.9999999999999837, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'tips', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 21.83999999999999, 23.634000000000004, 0.011457292154436804, 0.0010104714991514552, 1.1882619361799213e-07, 5.724664011788616e-09, -0.01044682065528535, 0.0006711793250633862, -0.011762307959577488, -0.00913133335099321, 1.2612109010476776e-54, 1.9674890056343773e-51, 'decrease', 'Driven by differences among the active units.', -0.002216258868305676, 0.00025066740315977015, 9.449928163938316e-19, 'decrease', NULL, 7.370943967871887e-16, -0.0027075579505970076, -0.0017249597860143448, 0.03568698950857618, 0.03347073064027051, 0.002298277472349199, 0.010567900175049818, 0, -0.01044682065528535, 1, 1, 21.58977273934709, 23.610118516589058, 0.08214285714285796, 0.029790812068457954, 0.13449490221725796, 0.0009498917230024424, 0, NULL, 6.410256410256409e-05),
	('2026-03-14', 'tripled', '(all)', 'treatment', 'sessions', 0.2, 200, 200, 21.83999999999998, 57.72000000000006, 0.011457292154436582, 0.013269499954012387, 1.1882619361833907e-07, 4.6813215135131646e-07, 0.0018122077995758046, 0.0030121523964375457, -0.0040915024133878, 0.007715918012539409, 0.5474190062871535, 1, 'no_evidence', NULL, 0.01626071276881902, 0.0015513994534959623, 1.0526510951681986e-25, 'increase', NULL, 1.64213570846239e-22, 0.01322002571433181, 0.019301399823306226, 0.02410443865288181, 0.04036515142170083, -0.01666234934645349, -0.0018332114386088005, 0, 0.0018122077995758046, 1, 1, 21.589772739347083, 56.954084462654464, 1.6428571428571481, 1.461867293126499, 1.8238469925877971, 2.261776669869686e-115, 0, NULL, 6.410256410256409e-05);
INSERT INTO ineq.ineq_version VALUES
	('0005');
INSERT INTO ineq.outbox OVERRIDING SYSTEM VALUE VALUES
	(1, 'coupons', '2026-03-10', 'sent', NULL, '[ineq] coupons: Offers in ''treatment'' treat users differently by tier', '{coupons@example.com}', '{mail}', 1, '2027-01-02 17:53:02.22657+00', '2027-01-02 17:53:02.263214+00'),
	(2, 'feed', '2026-03-10', 'sent', NULL, '[ineq] feed: ''treatment'' made sessions more unequal', '{feed@example.com}', '{mail}', 1, '2027-01-02 17:53:02.226715+00', '2027-01-02 17:53:02.295646+00'),
	(3, 'lopsided', '2026-03-10', 'sent', NULL, '[ineq] lopsided: The variants did not get their planned shares of users', '{lopsided@example.com}', '{mail}', 1, '2027-01-02 17:53:02.226743+00', '2027-01-02 17:53:02.326275+00'),
	(5, 'tips', '2026-03-10', 'sent', NULL, '[ineq] tips: Good news: ''treatment'' made sessions less unequal', '{tips@example.com}', '{mail}', 1, '2027-01-02 17:53:02.226748+00', '2027-01-02 17:53:02.390756+00'),
	(6, 'tripled', '2026-03-10', 'sent', NULL, '[ineq] tripled: ''treatment'' made sessions more unequal across the site', '{tripled@example.com}', '{mail}', 1, '2027-01-02 17:53:02.226752+00', '2027-01-02 17:53:02.419873+00'),
	(4, 'pending', '2026-03-14', 'pending', 'Mail through 127.0.0.1:33941 failed: it refused pending@example.com (451).', NULL, '{}', '{}', 2, '2027-01-02 17:53:06.854132+00', NULL);
INSERT INTO ineq.review_changes OVERRIDING SYSTEM VALUE VALUES
	(1, 'coupons', '2027-01-02 17:53:02.220083+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(2, 'pending', '2027-01-02 17:53:02.220201+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(3, 'lopsided', '2027-01-02 17:53:02.220205+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(4, 'feed', '2027-01-02 17:53:02.220207+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(5, 'tripled', '2027-01-02 17:53:02.220209+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(6, 'tips', '2027-01-02 17:53:02.22021+00', 'ineq', 'status', NULL, 'new', 'Flagged as of 2026-03-10.'),
	(7, 'feed', '2027-01-02 17:53:03.200007+00', 'analyst', 'status', 'new', 'investigating', NULL),
	(8, 'feed', '2027-01-02 17:53:03.200514+00', 'analyst', 'owner', 'feed@example.com', 'ranking@example.com', NULL),
	(9, 'feed', '2027-01-02 17:53:03.20079+00', 'analyst', 'note', NULL, 'Asked.', NULL),
	(10, 'tips', '2027-01-02 17:53:03.939367+00', 'analyst', 'status', 'new', 'resolved', NULL),
	(11, 'tips', '2027-01-02 17:53:03.939805+00', 'analyst', 'intended', NULL, 'true', NULL),
	(12, 'tips', '2027-01-02 17:53:03.939963+00', 'analyst', 'intervention', NULL, 'onboarding', NULL);
INSERT INTO ineq.reviews VALUES
	('coupons', DEFAULT, 'new', 'disparity', '2026-03-14', true, '2026-03-10', 'About coupons', 'coupons@example.com', 'treatment', 'tier', 'within', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"n": 200, "note": null, "as_of": "2026-03-14", "noise": 0.04688624381476225, "value": 0.666666666667, "change": 0.666666666667, "ci_low": 0.5503152831150139, "family": "frequency", "hidden": false, "queued": true, "reason": "By tier, ''free'' is served worst: its units got 0.2 offers on average, against 1 in the other groups. The gap of ''free'' is wider than in control: 0.2 against 1, where control has 1 against 1.", "ci_high": 0.7682567518522829, "p_value": 0.0000000000000000000000000000000001981445783280558, "variant": "treatment", "verdict": "disparity", "position": 39, "attribute": "tier", "experiment": "coupons", "group_name": null, "index_name": "FDPD_raw", "p_adjusted": 0.0000000000000000000000000000009273166265753013, "worst_group": "free", "change_ci_low": 0.5503152831150139, "value_control": 0, "change_ci_high": 0.7682567518522829, "change_p_value": 0.000000000000000000000000000000001776482498426749, "change_p_adjusted": 0.000000000000000000000000000005542625395091458}', NULL, NULL, NULL, NULL, NULL, NULL, 0, DEFAULT),
	('lopsided', DEFAULT, 'new', 'data_quality', '2026-03-14', true, '2026-03-10', 'About lopsided', 'lopsided@example.com', NULL, 'sample_ratio', 'check', NULL, '(all)', NULL, NULL, NULL, NULL, NULL, '{"as_of": "2026-03-14", "detail": "The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.\nNew units by day: 2026-03-01 100/40; 2026-03-06 100/40.", "passed": false, "p_value": 0.0000000000007425002682552976, "segment": "(all)", "observed": 0.0000000000007425002682552976, "severity": "blocking", "check_name": "sample_ratio", "experiment": "lopsided"}', NULL, NULL, NULL, NULL, NULL, NULL, 0, DEFAULT),
	('feed', DEFAULT, 'investigating', 'increase', '2026-03-14', true, '2026-03-10', 'About feed', 'feed@example.com', 'treatment', 'sessions', 'within', 'sessions', '(all)', 0.2, 0.0772382482184455, 0.012146080357099742, 6.661338147750939e-16, 0.012146080357099742, '{"cap": null, "lift": 0.0000000000000006661338147750939, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.0772382482184455, "worth": -0.07813344593556208, "ci_low": 0.06317383528665986, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": 0.09130266115023113, "epsilon": 0.2, "p_value": 0.000000000000000000000000005111425830443024, "segment": "(all)", "variant": "treatment", "verdict": "increase", "n_control": 200, "std_error": 0.007175852741542157, "experiment": "feed", "p_adjusted": 0.000000000000000000000023921472886473355, "lift_ci_low": -0.12451991045401037, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.1245199104540117, "lift_p_value": 0.9999999999999918, "mean_control": 21.839999999999982, "mean_treatment": 21.839999999999996, "sitewide_delta": 0.012146080357099742, "sitewide_worth": -0.012502403354554948, "sitewide_ci_low": 0.009827581228467329, "sitewide_reason": null, "atkinson_control": 0.01145729215443625, "sitewide_ci_high": 0.014464579485732156, "sitewide_p_value": 0.000000000000000000000000984258459618292, "sitewide_verdict": "increase", "variance_control": 0.0000001188261936193799, "atkinson_treatment": 0.08869554037288174, "delta_among_active": 0.0772382482184455, "equivalent_control": 21.589772739347094, "sitewide_std_error": 0.0011829294552963415, "variance_treatment": 0.00005137403637467871, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000000000038386079925113394, "active_share_control": 1, "equivalent_treatment": 19.90288939825626, "active_share_treatment": 1, "sitewide_atkinson_control": 0.028500360078799414, "sitewide_atkinson_treatment": 0.040646440435899156}', 'ranking@example.com', NULL, NULL, 'Asked.', 'analyst', '2027-01-02 17:53:03.201962+00', 1, DEFAULT),
	('pending', DEFAULT, 'new', 'increase', '2026-03-14', true, '2026-03-10', 'About pending', 'pending@example.com', 'treatment', 'sessions', 'within', 'sessions', '(all)', 0.2, 0.07723824821844727, 0.012146080357099964, 1.3322676295501878e-15, 0.012146080357099964, '{"cap": null, "lift": 0.0000000000000013322676295501878, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.07723824821844727, "worth": -0.0781334459355638, "ci_low": 0.06317383528666048, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": 0.09130266115023405, "epsilon": 0.2, "p_value": 0.0000000000000000000000000051114258304777834, "segment": "(all)", "variant": "treatment", "verdict": "increase", "n_control": 200, "std_error": 0.00717585274154274, "experiment": "pending", "p_adjusted": 0.000000000000000000000007973824295545344, "lift_ci_low": -0.12451991045400984, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.1245199104540125, "lift_p_value": 0.9999999999999837, "mean_control": 21.83999999999997, "mean_treatment": 21.84, "sitewide_delta": 0.012146080357099964, "sitewide_worth": -0.012502403354555176, "sitewide_ci_low": 0.00982758122846754, "sitewide_reason": null, "atkinson_control": 0.011457292154435361, "sitewide_ci_high": 0.014464579485732388, "sitewide_p_value": 0.0000000000000000000000009842584596168591, "sitewide_verdict": "increase", "variance_control": 0.00000011882619361920644, "atkinson_treatment": 0.08869554037288263, "delta_among_active": 0.07723824821844727, "equivalent_control": 21.589772739347104, "sitewide_std_error": 0.001182929455296347, "variance_treatment": 0.00005137403637468726, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000000000007677215985011503, "active_share_control": 1, "equivalent_treatment": 19.902889398256242, "active_share_treatment": 1, "sitewide_atkinson_control": 0.028500360078799414, "sitewide_atkinson_treatment": 0.04064644043589938}', NULL, NULL, NULL, NULL, NULL, NULL, 0, DEFAULT),
	('tips', DEFAULT, 'resolved', 'decrease', '2026-03-14', true, '2026-03-10', 'About tips', 'tips@example.com', 'treatment', 'sessions', 'within', 'sessions', '(all)', 0.2, -0.01044682065528535, -0.002216258868305676, 0.08214285714285796, 0.002216258868305676, '{"cap": null, "lift": 0.08214285714285796, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": -0.01044682065528535, "worth": 0.010567900175049818, "ci_low": -0.011762307959577488, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": -0.00913133335099321, "epsilon": 0.2, "p_value": 0.0000000000000000000000000000000000000000000000000000012612109010476776, "segment": "(all)", "variant": "treatment", "verdict": "decrease", "n_control": 200, "std_error": 0.0006711793250633862, "experiment": "tips", "p_adjusted": 0.0000000000000000000000000000000000000000000000000019674890056343773, "lift_ci_low": 0.029790812068457954, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.13449490221725796, "lift_p_value": 0.0009498917230024424, "mean_control": 21.83999999999999, "mean_treatment": 23.634000000000004, "sitewide_delta": -0.002216258868305676, "sitewide_worth": 0.002298277472349199, "sitewide_ci_low": -0.0027075579505970076, "sitewide_reason": null, "atkinson_control": 0.011457292154436804, "sitewide_ci_high": -0.0017249597860143448, "sitewide_p_value": 0.0000000000000000009449928163938316, "sitewide_verdict": "decrease", "variance_control": 0.00000011882619361799213, "atkinson_treatment": 0.0010104714991514552, "delta_among_active": -0.01044682065528535, "equivalent_control": 21.58977273934709, "sitewide_std_error": 0.00025066740315977015, "variance_treatment": 0.000000005724664011788616, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000007370943967871887, "active_share_control": 1, "equivalent_treatment": 23.610118516589058, "active_share_treatment": 1, "sitewide_atkinson_control": 0.03568698950857618, "sitewide_atkinson_treatment": 0.03347073064027051}', NULL, true, 'onboarding', NULL, 'analyst', '2027-01-02 17:53:03.940264+00', 1, DEFAULT),
	('tripled', DEFAULT, 'new', 'increase', '2026-03-14', true, '2026-03-10', 'About tripled', 'tripled@example.com', 'treatment', 'sessions', 'sitewide', 'sessions', '(all)', 0.2, 0.0018122077995758046, 0.01626071276881902, 1.6428571428571481, 0.01626071276881902, '{"cap": null, "lift": 1.6428571428571481, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.0018122077995758046, "worth": -0.0018332114386088005, "ci_low": -0.0040915024133878, "metric": "sessions", "reason": null, "ci_high": 0.007715918012539409, "epsilon": 0.2, "p_value": 0.5474190062871535, "segment": "(all)", "variant": "treatment", "verdict": "no_evidence", "n_control": 200, "std_error": 0.0030121523964375457, "experiment": "tripled", "p_adjusted": 1, "lift_ci_low": 1.461867293126499, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 1.8238469925877971, "lift_p_value": 0.0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002261776669869686, "mean_control": 21.83999999999998, "mean_treatment": 57.72000000000006, "sitewide_delta": 0.01626071276881902, "sitewide_worth": -0.01666234934645349, "sitewide_ci_low": 0.01322002571433181, "sitewide_reason": null, "atkinson_control": 0.011457292154436582, "sitewide_ci_high": 0.019301399823306226, "sitewide_p_value": 0.00000000000000000000000010526510951681986, "sitewide_verdict": "increase", "variance_control": 0.00000011882619361833907, "atkinson_treatment": 0.013269499954012387, "delta_among_active": 0.0018122077995758046, "equivalent_control": 21.589772739347083, "sitewide_std_error": 0.0015513994534959623, "variance_treatment": 0.00000046813215135131646, "delta_from_activity": 0, "sitewide_p_adjusted": 0.000000000000000000000164213570846239, "active_share_control": 1, "equivalent_treatment": 56.954084462654464, "active_share_treatment": 1, "sitewide_atkinson_control": 0.02410443865288181, "sitewide_atkinson_treatment": 0.04036515142170083}', NULL, NULL, NULL, NULL, NULL, NULL, 0, DEFAULT);
INSERT INTO ineq.runs VALUES
	('ebce2b4d56803c86', '2026-03-10', false, '2027-01-02 17:52:59.713445+00', '697bcf3ab4244b34', true),
	('4f7dc7baaa69d0ce', '2026-03-14', false, '2027-01-02 17:53:04.792244+00', '697bcf3ab4244b34', true);
INSERT INTO ineq.tracked_findings VALUES
	('coupons', 'disparity', 'treatment', 'tier', true, '2026-03-10', '2026-03-14', 'FDPD_raw', 'within', NULL, '{"n": 200, "note": null, "as_of": "2026-03-14", "noise": 0.04688624381476225, "value": 0.666666666667, "change": 0.666666666667, "ci_low": 0.5503152831150139, "family": "frequency", "hidden": false, "queued": true, "reason": "By tier, ''free'' is served worst: its units got 0.2 offers on average, against 1 in the other groups. The gap of ''free'' is wider than in control: 0.2 against 1, where control has 1 against 1.", "ci_high": 0.7682567518522829, "p_value": 0.0000000000000000000000000000000001981445783280558, "variant": "treatment", "verdict": "disparity", "position": 39, "attribute": "tier", "experiment": "coupons", "group_name": null, "index_name": "FDPD_raw", "p_adjusted": 0.0000000000000000000000000000009273166265753013, "worst_group": "free", "change_ci_low": 0.5503152831150139, "value_control": 0, "change_ci_high": 0.7682567518522829, "change_p_value": 0.000000000000000000000000000000001776482498426749, "change_p_adjusted": 0.000000000000000000000000000005542625395091458}', false, true, 1),
	('feed', 'increase', 'treatment', 'sessions', true, '2026-03-10', '2026-03-14', 'within 0.2 (all)', 'within', 0.012146080357099742, '{"cap": null, "lift": 0.0000000000000006661338147750939, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.0772382482184455, "worth": -0.07813344593556208, "ci_low": 0.06317383528665986, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": 0.09130266115023113, "epsilon": 0.2, "p_value": 0.000000000000000000000000005111425830443024, "segment": "(all)", "variant": "treatment", "verdict": "increase", "n_control": 200, "std_error": 0.007175852741542157, "experiment": "feed", "p_adjusted": 0.000000000000000000000023921472886473355, "lift_ci_low": -0.12451991045401037, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.1245199104540117, "lift_p_value": 0.9999999999999918, "mean_control": 21.839999999999982, "mean_treatment": 21.839999999999996, "sitewide_delta": 0.012146080357099742, "sitewide_worth": -0.012502403354554948, "sitewide_ci_low": 0.009827581228467329, "sitewide_reason": null, "atkinson_control": 0.01145729215443625, "sitewide_ci_high": 0.014464579485732156, "sitewide_p_value": 0.000000000000000000000000984258459618292, "sitewide_verdict": "increase", "variance_control": 0.0000001188261936193799, "atkinson_treatment": 0.08869554037288174, "delta_among_active": 0.0772382482184455, "equivalent_control": 21.589772739347094, "sitewide_std_error": 0.0011829294552963415, "variance_treatment": 0.00005137403637467871, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000000000038386079925113394, "active_share_control": 1, "equivalent_treatment": 19.90288939825626, "active_share_treatment": 1, "sitewide_atkinson_control": 0.028500360078799414, "sitewide_atkinson_treatment": 0.040646440435899156}', false, true, 2),
	('lopsided', 'data_quality', '', 'sample_ratio', true, '2026-03-10', '2026-03-14', '', 'check', NULL, '{"as_of": "2026-03-14", "detail": "The arms do not fit their weights: control 200 (71.4%, declared 50.0%), treatment 80 (28.6%, declared 50.0%). No one day stands out: check the weights, the bucketing and the logging.\nNew units by day: 2026-03-01 100/40; 2026-03-06 100/40.", "passed": false, "p_value": 0.0000000000007425002682552976, "segment": "(all)", "observed": 0.0000000000007425002682552976, "severity": "blocking", "check_name": "sample_ratio", "experiment": "lopsided"}', false, true, 3),
	('tips', 'decrease', 'treatment', 'sessions', true, '2026-03-10', '2026-03-14', 'within 0.2 (all)', 'within', 0.002216258868305676, '{"cap": null, "lift": 0.08214285714285796, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": -0.01044682065528535, "worth": 0.010567900175049818, "ci_low": -0.011762307959577488, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": -0.00913133335099321, "epsilon": 0.2, "p_value": 0.0000000000000000000000000000000000000000000000000000012612109010476776, "segment": "(all)", "variant": "treatment", "verdict": "decrease", "n_control": 200, "std_error": 0.0006711793250633862, "experiment": "tips", "p_adjusted": 0.0000000000000000000000000000000000000000000000000019674890056343773, "lift_ci_low": 0.029790812068457954, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.13449490221725796, "lift_p_value": 0.0009498917230024424, "mean_control": 21.83999999999999, "mean_treatment": 23.634000000000004, "sitewide_delta": -0.002216258868305676, "sitewide_worth": 0.002298277472349199, "sitewide_ci_low": -0.0027075579505970076, "sitewide_reason": null, "atkinson_control": 0.011457292154436804, "sitewide_ci_high": -0.0017249597860143448, "sitewide_p_value": 0.0000000000000000009449928163938316, "sitewide_verdict": "decrease", "variance_control": 0.00000011882619361799213, "atkinson_treatment": 0.0010104714991514552, "delta_among_active": -0.01044682065528535, "equivalent_control": 21.58977273934709, "sitewide_std_error": 0.00025066740315977015, "variance_treatment": 0.000000005724664011788616, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000007370943967871887, "active_share_control": 1, "equivalent_treatment": 23.610118516589058, "active_share_treatment": 1, "sitewide_atkinson_control": 0.03568698950857618, "sitewide_atkinson_treatment": 0.03347073064027051}', false, true, 5),
	('tripled', 'increase', 'treatment', 'sessions', true, '2026-03-10', '2026-03-14', 'sitewide 0.2 (all)', 'sitewide', 0.01626071276881902, '{"cap": null, "lift": 1.6428571428571481, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.0018122077995758046, "worth": -0.0018332114386088005, "ci_low": -0.0040915024133878, "metric": "sessions", "reason": null, "ci_high": 0.007715918012539409, "epsilon": 0.2, "p_value": 0.5474190062871535, "segment": "(all)", "variant": "treatment", "verdict": "no_evidence", "n_control": 200, "std_error": 0.0030121523964375457, "experiment": "tripled", "p_adjusted": 1, "lift_ci_low": 1.461867293126499, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 1.8238469925877971, "lift_p_value": 0.0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002261776669869686, "mean_control": 21.83999999999998, "mean_treatment": 57.72000000000006, "sitewide_delta": 0.01626071276881902, "sitewide_worth": -0.01666234934645349, "sitewide_ci_low": 0.01322002571433181, "sitewide_reason": null, "atkinson_control": 0.011457292154436582, "sitewide_ci_high": 0.019301399823306226, "sitewide_p_value": 0.00000000000000000000000010526510951681986, "sitewide_verdict": "increase", "variance_control": 0.00000011882619361833907, "atkinson_treatment": 0.013269499954012387, "delta_among_active": 0.0018122077995758046, "equivalent_control": 21.589772739347083, "sitewide_std_error": 0.0015513994534959623, "variance_treatment": 0.00000046813215135131646, "delta_from_activity": 0, "sitewide_p_adjusted": 0.000000000000000000000164213570846239, "active_share_control": 1, "equivalent_treatment": 56.954084462654464, "active_share_treatment": 1, "sitewide_atkinson_control": 0.02410443865288181, "sitewide_atkinson_treatment": 0.04036515142170083}', false, true, 6),
	('pending', 'increase', 'treatment', 'sessions', true, '2026-03-10', '2026-03-14', 'within 0.2 (all)', 'within', 0.012146080357099964, '{"cap": null, "lift": 0.0000000000000013322676295501878, "alpha": 0.00006410256410256409, "as_of": "2026-03-14", "delta": 0.07723824821844727, "worth": -0.0781334459355638, "ci_low": 0.06317383528666048, "metric": "sessions", "reason": "Driven by differences among the active units.", "ci_high": 0.09130266115023405, "epsilon": 0.2, "p_value": 0.0000000000000000000000000051114258304777834, "segment": "(all)", "variant": "treatment", "verdict": "increase", "n_control": 200, "std_error": 0.00717585274154274, "experiment": "pending", "p_adjusted": 0.000000000000000000000007973824295545344, "lift_ci_low": -0.12451991045400984, "n_treatment": 200, "share_moved": 0, "lift_ci_high": 0.1245199104540125, "lift_p_value": 0.9999999999999837, "mean_control": 21.83999999999997, "mean_treatment": 21.84, "sitewide_delta": 0.012146080357099964, "sitewide_worth": -0.012502403354555176, "sitewide_ci_low": 0.00982758122846754, "sitewide_reason": null, "atkinson_control": 0.011457292154435361, "sitewide_ci_high": 0.014464579485732388, "sitewide_p_value": 0.0000000000000000000000009842584596168591, "sitewide_verdict": "increase", "variance_control": 0.00000011882619361920644, "atkinson_treatment": 0.08869554037288263, "delta_among_active": 0.07723824821844727, "equivalent_control": 21.589772739347104, "sitewide_std_error": 0.001182929455296347, "variance_treatment": 0.00005137403637468726, "delta_from_activity": 0, "sitewide_p_adjusted": 0.0000000000000000000007677215985011503, "active_share_control": 1, "equivalent_treatment": 19.902889398256242, "active_share_treatment": 1, "sitewide_atkinson_control": 0.028500360078799414, "sitewide_atkinson_treatment": 0.04064644043589938}', false, true, 4);
SELECT pg_catalog.setval('ineq.outbox_alert_id_seq', 6, true);
SELECT pg_catalog.setval('ineq.review_changes_change_id_seq', 12, true);
ALTER TABLE ONLY ineq.audit_settings
    ADD CONSTRAINT audit_settings_pkey PRIMARY KEY (settings_id);
ALTER TABLE ONLY ineq.audits
    ADD CONSTRAINT audits_pkey PRIMARY KEY (experiment, as_of);
ALTER TABLE ONLY ineq.check_results
    ADD CONSTRAINT check_results_pkey PRIMARY KEY (experiment, as_of, segment, check_name);
ALTER TABLE ONLY ineq.deep_dives
    ADD CONSTRAINT deep_dives_pkey PRIMARY KEY (experiment, as_of, segment, variant, metric);
ALTER TABLE ONLY ineq.headlines
    ADD CONSTRAINT headlines_pkey PRIMARY KEY (experiment, month);
ALTER TABLE ONLY ineq.impact_results
    ADD CONSTRAINT impact_results_pkey PRIMARY KEY (experiment, as_of, segment, variant, metric, epsilon);
ALTER TABLE ONLY ineq.ineq_version
    ADD CONSTRAINT ineq_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY ineq.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (alert_id);
ALTER TABLE ONLY ineq.review_changes
    ADD CONSTRAINT review_changes_pkey PRIMARY KEY (change_id);
ALTER TABLE ONLY ineq.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY (experiment);
ALTER TABLE ONLY ineq.run_parts
    ADD CONSTRAINT run_parts_pkey PRIMARY KEY (run_key, name);
ALTER TABLE ONLY ineq.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (run_key);
ALTER TABLE ONLY ineq.source_faults
    ADD CONSTRAINT source_faults_pkey PRIMARY KEY (check_name, severity);
ALTER TABLE ONLY ineq.tracked_findings
    ADD CONSTRAINT tracked_findings_pkey PRIMARY KEY (experiment, kind, variant, subject);
CREATE INDEX audits_as_of_idx ON ineq.audits USING btree (as_of);
CREATE INDEX check_results_as_of_idx ON ineq.check_results USING btree (as_of);
CREATE INDEX fairness_results_as_of_idx ON ineq.fairness_results USING btree (as_of);
CREATE UNIQUE INDEX fairness_results_experiment_as_of_variant_attribute_index_n_idx ON ineq.fairness_results USING btree (experiment, as_of, variant, attribute, index_name, md5(COALESCE(group_name, ''::text)));
CREATE INDEX headlines_abs_experiment_idx ON ineq.headlines USING btree (abs(change) DESC NULLS LAST, experiment) WHERE newest;
CREATE INDEX headlines_as_of_idx ON ineq.headlines USING btree (as_of);
CREATE INDEX headlines_month_direction_change_idx ON ineq.headlines USING btree (month, direction, change);
CREATE INDEX impact_results_as_of_idx ON ineq.impact_results USING btree (as_of);
CREATE INDEX outbox_alert_id_idx ON ineq.outbox USING btree (alert_id) WHERE (state = 'pending'::text);
CREATE INDEX outbox_experiment_idx ON ineq.outbox USING btree (experiment);
CREATE INDEX review_changes_experiment_idx ON ineq.review_changes USING btree (experiment);
CREATE INDEX reviews_impact_experiment_idx ON ineq.reviews USING btree (impact DESC NULLS LAST, experiment);
CREATE INDEX reviews_updated_at_experiment_idx ON ineq.reviews USING btree (updated_at DESC, experiment);
CREATE INDEX tracked_findings_alert_id_idx ON ineq.tracked_findings USING btree (alert_id);
ALTER TABLE ONLY ineq.audits
    ADD CONSTRAINT audits_settings_id_fkey FOREIGN KEY (settings_id) REFERENCES ineq.audit_settings(settings_id);
ALTER TABLE ONLY ineq.deep_dives
    ADD CONSTRAINT deep_dives_experiment_as_of_fkey FOREIGN KEY (experiment, as_of) REFERENCES ineq.audits(experiment, as_of) ON DELETE CASCADE;
ALTER TABLE ONLY ineq.review_changes
    ADD CONSTRAINT review_changes_experiment_fkey FOREIGN KEY (experiment) REFERENCES ineq.reviews(experiment);
ALTER TABLE ONLY ineq.run_parts
    ADD CONSTRAINT run_parts_run_key_fkey FOREIGN KEY (run_key) REFERENCES ineq.runs(run_key) ON DELETE CASCADE;
ALTER TABLE ONLY ineq.source_faults
    ADD CONSTRAINT source_faults_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES ineq.outbox(alert_id);
ALTER TABLE ONLY ineq.tracked_findings
    ADD CONSTRAINT tracked_findings_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES ineq.outbox(alert_id);
