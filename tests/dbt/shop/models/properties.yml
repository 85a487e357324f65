sources:
  - name: app
    schema: public
    tables:
      - name: events
        identifier: Raw Activity
        quoting: {identifier: true}
      - name: assignments
      - name: units

models:
  - name: users
    latest_version: 2
    versions: [{v: 1}, {v: 2}]
