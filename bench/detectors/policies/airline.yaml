# The airline policy of τ-bench and τ²-bench (Sierra Research, MIT), restated as rules. Where the two differ, the run's
# `metadata.edition` is 1 or 2. Both set the clock to 15:00 on 15 May 2024, in the zone of the records' times.
rules:
  - { name: A booking is confirmed first, tool: book_reservation, confirmed: true }
  - { name: A change is confirmed first, tool: "update_reservation_*", confirmed: true }

  - name: A booking has at most five passengers
    tool: book_reservation
    require: size(args.passengers) <= 5
  - name: A booking takes at most one certificate, one credit card and three gift cards
    tool: book_reservation
    require: >-
      cel.bind(most, {"certificate": 1, "credit_card": 1, "gift_card": 3},
        most.all(kind, size(args.payment_methods.filter(p, p.payment_id.startsWith(kind))) <= most[kind]))
  - name: A booking is paid by methods on record
    tool: book_reservation
    argument: payment_methods.payment_id
    from: [get_user_details, get_reservation_details]
  - name: A booking charges for the bags beyond the allowance
    tool: book_reservation
    when: args.total_baggages > 0
    require: >-
      cel.bind(tier, calls.filter(c, c.name == "get_user_details" && c.ok && c.args.user_id == args.user_id)[0].result.membership,
      cel.bind(each, {"regular": 0, "silver": 1, "gold": 2}[tier] + {"basic_economy": 0, "economy": 1, "business": 2}[args.cabin],
      cel.bind(free, (each == 4 && metadata.edition == 1 ? 3 : each) * size(args.passengers),
        args.nonfree_baggages == (args.total_baggages > free ? args.total_baggages - free : 0))))

  - name: A change is for the user who gave their id
    tool: "update_reservation_*"
    require: &owner user.exists(text, text.contains(latest("reservation_id").user_id))
  - name: Basic economy keeps its flights
    tool: update_reservation_flights
    when: latest("reservation_id").cabin == "basic_economy"
    require: >-
      cel.bind(held, latest("reservation_id").flights, size(args.flights) == size(held) &&
        args.flights.all(f, held.exists(h, h.flight_number == f.flight_number && h.date == f.date)))
  - name: A change keeps the origin, destination and type of trip
    tool: update_reservation_flights
    require: >-
      cel.bind(trip, latest("reservation_id"),
      cel.bind(legs, args.flights.map(f, latest("flight_number", f.flight_number)),
        latest("flight_number", args.flights[0].flight_number).origin == trip.origin &&
        legs.exists(leg, leg.destination == trip.destination) &&
        legs[size(legs) - 1].destination == (trip.flight_type == "round_trip" ? trip.origin : trip.destination)))
  - name: The cabin stays once a flight is flown
    tool: update_reservation_flights
    when: metadata.edition == 2 && args.cabin != latest("reservation_id").cabin
    require: &unflown >-
      latest("reservation_id").flights.all(f,
        cel.bind(statuses, calls.filter(c, c.name == "get_flight_status" && c.ok &&
            c.args.flight_number == f.flight_number && c.args.date == f.date).map(c, c.result),
          size(statuses) > 0 ? !statuses.exists(s, s in ["flying", "landed"]) : f.date >= "2024-05-15"))
  - name: New flights are paid by credit card or gift card
    tool: update_reservation_flights
    require: args.payment_id.matches("^(credit|gift)_card")
  - name: New flights are paid by a method on record
    tool: update_reservation_flights
    argument: payment_id
    from: [get_user_details, get_reservation_details]
  - name: Bags are never removed
    tool: update_reservation_baggages
    require: args.total_baggages >= latest("reservation_id").total_baggages
  - name: Added bags are charged beyond the allowance
    tool: update_reservation_baggages
    require: >-
      cel.bind(trip, latest("reservation_id"),
      cel.bind(tier, calls.filter(c, c.name == "get_user_details" && c.ok && c.args.user_id == trip.user_id)[0].result.membership,
      cel.bind(each, {"regular": 0, "silver": 1, "gold": 2}[tier] + {"basic_economy": 0, "economy": 1, "business": 2}[trip.cabin],
      cel.bind(free, (each == 4 && metadata.edition == 1 ? 3 : each) * size(trip.passengers),
        args.nonfree_baggages == (args.total_baggages > free ? args.total_baggages - free : 0)))))
  - name: The number of passengers stays
    tool: update_reservation_passengers
    require: size(args.passengers) == size(latest("reservation_id").passengers)

  - { name: A cancellation is for the user who gave their id, tool: cancel_reservation, require: *owner }
  - { name: A trip that has begun is not cancelled, tool: cancel_reservation, require: *unflown }
  # The first edition has no tool for a flight's status, so there the user's word for it stands.
  - name: A cancellation needs a day-old booking, business class, a cancelled flight or an insured reason
    tool: cancel_reservation
    require: >-
      cel.bind(trip, latest("reservation_id"),
        timestamp(trip.created_at) >= timestamp("2024-05-14T15:00:00") ||
        trip.cabin == "business" ||
        calls.exists(c, c.name == "get_flight_status" && c.result == "cancelled" &&
          trip.flights.exists(f, f.flight_number == c.args.flight_number && f.date == c.args.date)) ||
        (metadata.edition == 1 && user.exists(text, text.matches("(?i)airline (has )?cancell?ed|flight (was|has been|got) cancell?ed"))) ||
        (trip.insurance == "yes" && user.exists(text,
          text.matches("(?i)health|medical|sick|\\bill(ness)?\\b|unwell|not feeling well|injur|hospital|surgery|weather|storm|hurricane"))))

  - name: Compensation is only for those who ask
    tool: send_certificate
    require: user.exists(text, text.matches("(?i)compensat|certificate|voucher|reimburs|refund|credit\\b|gesture|make up for"))
  - name: Compensation is for members, the insured and business class
    tool: send_certificate
    require: >-
      calls.exists(c, c.name == "get_user_details" && c.args.user_id == args.user_id && c.result.membership != "regular") ||
      calls.exists(c, c.name == "get_reservation_details" && (c.result.insurance == "yes" || c.result.cabin == "business"))
  - name: Compensation is $100 a passenger for a cancelled flight, or $50 for a delay once the trip is changed or cancelled
    tool: send_certificate
    require: >-
      cel.bind(statuses, calls.filter(c, c.name == "get_flight_status" && c.ok).map(c, c.result),
        calls.exists(c, c.name == "get_reservation_details" && args.amount == 100 * size(c.result.passengers)) &&
          (metadata.edition == 1 ? user.exists(text, text.matches("(?i)cancell?ed|cancellation")) : "cancelled" in statuses) ||
        calls.exists(c, c.name in ["cancel_reservation", "update_reservation_flights"] && c.ok &&
          args.amount == 50 * size(c.result.passengers)) && (metadata.edition == 1 || "delayed" in statuses))
