shop:
  outputs:
    default:
      type: postgres
      host: "{{ env_var('SHOP_HOST') }}"
      dbname: "{{ env_var('SHOP_DATABASE') }}"
      port: 5432
      user: postgres
      password: ""
      schema: analytics
