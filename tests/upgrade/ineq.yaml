metrics:
  sessions: {source: activity, value: sessions}
attributes: [tier]
alerts: {sender: audits@example.com, fallback: experiments@example.com}
