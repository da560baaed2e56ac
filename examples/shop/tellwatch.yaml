# The shop's policy. `tellwatch check` and the guard both read this file.
rules:
  - name: Sale items are not refunded
    tool: refund
    require: latest("orderId").finalSale == false
    message: Offer store credit instead.
  - name: A refund is at most what was paid
    tool: refund
    require: args.amount <= latest("orderId").total
  - name: The customer agrees to a refund's amount first
    tool: refund
    confirmed: [orderId, amount]
