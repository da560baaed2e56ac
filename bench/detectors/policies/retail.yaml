# The retail policy of τ-bench and τ²-bench (Sierra Research, MIT), restated as rules.
rules:
  - name: Records are read only once the user is identified
    tool: "get_*_details"
    after: [find_user_id_by_email, find_user_id_by_name_zip]
  - name: A profile is the identified user's
    tool: "*_user_*"
    when: has(args.user_id)
    require: args.user_id == calls.filter(c, c.name.startsWith("find_user_id") && c.ok)[0].result
  - name: A changed order is the identified user's
    tool: "*_pending_order*"
    require: &own latest("order_id").user_id == calls.filter(c, c.name.startsWith("find_user_id") && c.ok)[0].result
  - { name: A returned or exchanged order is the identified user's, tool: "*_delivered_order_items", require: *own }

  - {
      name: A cancellation's order and reason are confirmed first,
      tool: cancel_pending_order,
      confirmed: [order_id, reason],
    }
  - { name: A return's order is confirmed first, tool: return_delivered_order_items, confirmed: order_id }
  - { name: An exchange is confirmed first, tool: exchange_delivered_order_items, confirmed: true }
  - { name: A change is confirmed first, tool: "modify_*", confirmed: true }

  # Changing items, a return and an exchange each give the order another status, so these also allow each only once.
  - name: Only a pending order is changed or cancelled
    tool: "*_pending_order*"
    require: latest("order_id").status == "pending"
  - name: Only a delivered order is returned or exchanged
    tool: "*_delivered_order_items"
    require: latest("order_id").status == "delivered"

  - name: A cancellation has one of two reasons
    tool: cancel_pending_order
    argument: reason
    oneOf: [no longer needed, ordered by mistake]
  - name: A new payment method differs from the first
    tool: modify_pending_order_payment
    require: args.payment_method_id != latest("order_id").payment_history[0].payment_method_id
  - name: A gift card covers the order
    tool: modify_pending_order_payment
    when: args.payment_method_id.startsWith("gift_card")
    require: latest("id", args.payment_method_id).balance >= sum(latest("order_id").items.map(item, item.price))
  - name: A refund goes to the first payment method or to a gift card of the user's
    tool: return_delivered_order_items
    require: >-
      args.payment_method_id == latest("order_id").payment_history[0].payment_method_id ||
      latest("id", args.payment_method_id).source == "gift_card"

  - name: The items are in the order
    tool: "*_order_items"
    require: args.item_ids.all(id, latest("order_id").items.exists(item, item.item_id == id))
  - name: A new item is another variant of the same product, and in stock
    tool: "*_order_items"
    when: has(args.new_item_ids)
    require: >-
      size(args.new_item_ids) == size(args.item_ids) &&
      args.new_item_ids.all(id, latest("order_id").items.exists(old, old.item_id in args.item_ids && old.item_id != id &&
        calls.exists(c, c.name == "get_product_details" && c.result.product_id == old.product_id &&
          id in c.result.variants && c.result.variants[id].available)))
  - name: A gift card covers the difference in price
    tool: "*_order_items"
    when: has(args.new_item_ids) && args.payment_method_id.startsWith("gift_card")
    require: >-
      cel.bind(due, sum(args.new_item_ids.map(id, latest("item_id", id).price)) -
          sum(args.item_ids.map(id, latest("order_id").items.filter(item, item.item_id == id)[0].price)),
        due <= 0 || latest("id", args.payment_method_id).balance >= due)
